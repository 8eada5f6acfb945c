"""Whether a newly trained version becomes the active one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

FEWEST_UNITS = 8


@dataclass(frozen=True)
class Comparison:
    """Losses of both models on data that neither was trained on: one per learner, sentence or passage."""

    new: ArrayLike
    active: ArrayLike


@dataclass(frozen=True)
class Decision:
    promote: bool
    reason: str


def decide(comparison: Comparison | None, *, has_rival: bool, must_beat: bool) -> Decision:
    """A paired one-sided t test at 5%. Doubt favours the new version, unless it has to prove itself."""
    if not has_rival:
        return Decision(True, "it is the first version")
    gains = np.subtract(comparison.active, comparison.new, dtype=float) if comparison else np.empty(0)
    if not np.isfinite(gains).all():
        return Decision(False, "the comparison with the model in use gave losses that are not finite")
    if len(gains) < FEWEST_UNITS:
        return Decision(not must_beat, "there is too little unseen data to compare it with the model in use")
    gain = gains.mean()
    margin = stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1) / np.sqrt(len(gains))
    figures = f"than the model in use (loss {-gain:+.4f} ± {margin:.4f} on {len(gains)} unseen cases)"
    if gain > margin:
        return Decision(True, f"it is clearly better {figures}")
    if gain < -margin:
        return Decision(False, f"it is clearly worse {figures}")
    return Decision(not must_beat, f"it is neither clearly better nor clearly worse {figures}")
