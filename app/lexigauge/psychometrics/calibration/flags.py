"""What an admin should know about an item, in words."""

from typing import NamedTuple

import numpy as np

from lexigauge.psychometrics.calibration.diagnostics import ItemFit, KeyEvidence
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Mask

_SUSPECT_Z = -2.0
_PROVEN_Z = -2.6
_FEWEST_TO_SUSPECT = 8
_MISFIT_P = 0.001
_MISFIT_RMSD = 0.1
_WEAK_SHARE = 0.25


class Flag(NamedTuple):
    code: str
    reason: str
    quarantine: bool = False
    """Whether the evidence is strong enough to stop asking the item."""


def looks_miskeyed(responses: ResponseMatrix, key: KeyEvidence) -> Mask:
    return (key.z < _SUSPECT_Z) & (responses.item_answers >= _FEWEST_TO_SUSPECT)


def flag_items(
    responses: ResponseMatrix, slope: Floats, key: KeyEvidence, fit: ItemFit, drift: Floats
) -> list[list[Flag]]:
    answers, right = responses.item_answers, responses.item_right
    flags: list[list[Flag]] = [[] for _ in answers]
    enough = answers >= ENOUGH_ANSWERS
    miskeyed = looks_miskeyed(responses, key) | (slope < 0)
    for j in np.flatnonzero(miskeyed):
        proven = bool(enough[j] and key.z[j] < _PROVEN_Z)
        reason = (
            f"Negative slope: abler learners get it right less often (correlation {key.correlation[j]:.2f} with "
            f"the other items, {answers[j]} answers). {'Check the key' if proven else 'This may yet be chance'}."
        )
        flags[j].append(Flag("miskeyed", reason, proven))
    for j in np.flatnonzero(enough & ~miskeyed & (fit.p_value < _MISFIT_P) & (fit.rmsd > _MISFIT_RMSD)):
        reason = f"The share right lies {fit.rmsd[j]:.0%} from the item's curve on average, too far to be chance."
        flags[j].append(Flag("misfit", reason, quarantine=True))
    for j in np.flatnonzero(enough & ~miskeyed & (slope < _WEAK_SHARE * np.median(np.abs(slope)))):
        reason = f"It hardly tells abler from weaker learners (slope {slope[j]:.2f}), so its difficulty means little."
        flags[j].append(Flag("weak", reason))
    for j in np.flatnonzero(drift):
        reason = (
            f"It has become {'harder' if drift[j] > 0 else 'easier'} by about {abs(drift[j]):.1f} logits since the "
            "last calibration, so it was left out of the link."
        )
        flags[j].append(Flag("drifted", reason))
    for j in np.flatnonzero((answers > 1) & ((right == 0) | (right == answers))):
        reason = f"All {answers[j]} answers are {'right' if right[j] else 'wrong'}, so its values rest on the prior."
        flags[j].append(Flag("constant", reason))
    for j in np.flatnonzero(~enough):
        flags[j].append(few_answers(answers[j]))
    return flags


def few_answers(count: int) -> Flag:
    return Flag("few_answers", f"It has {count} of the {ENOUGH_ANSWERS} answers needed, so its values are provisional.")
