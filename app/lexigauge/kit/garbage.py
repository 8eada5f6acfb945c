"""How often Python looks for reference cycles in the processes that Lexigauge starts."""

import gc


def collect_garbage_seldom() -> None:
    """At the default of 700 objects, importing libraries and fetching rows spend much of their time on it."""
    gc.set_threshold(20_000)
