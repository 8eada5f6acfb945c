"""How long computations report progress and learn that they were cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and a few words on the stage. It raises to cancel, so call it at every step."""


def no_progress(share: float, stage: str) -> None:
    """Discard a progress report."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Map a subtask's 0 to 1 onto `start` to `end` of the whole."""
    return lambda share, stage: progress(start + (end - start) * share, stage)
