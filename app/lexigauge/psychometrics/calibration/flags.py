"""What an admin should know about an item, in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexigauge.psychometrics.calibration.diagnostics import ItemFit, KeyEvidence
from lexigauge.psychometrics.calibration.distractors import OptionChoices
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Mask

_SUSPECT_Z = -2.0
_PROVEN_Z = -2.33
_FEWEST_TO_SUSPECT = 8
_MISFIT_P = 0.001
_MISFIT_RMSD = 0.1
_WEAK_SHARE = 0.25
_RIVAL_Z = 3.0
_OUTDRAWS_Z = 2.5
_LEVEL_WITH_KEY_Z = -0.5
# When more items than this misfit, the model is at fault rather than they.
_MOST_MISFITS = 0.15


class Flag(NamedTuple):
    code: str
    reason: str
    quarantine: bool = False
    """Whether the evidence is strong enough to stop asking the item."""


def falls_significantly(responses: ResponseMatrix, key: KeyEvidence) -> Mask:
    return (key.z < _PROVEN_Z) & (responses.item_answers >= ENOUGH_ANSWERS)


def flag_items(
    responses: ResponseMatrix,
    slope: Floats,
    key: KeyEvidence,
    options: OptionChoices | None,
    fit: ItemFit,
    drift: Floats,
) -> list[list[Flag]]:
    of_keys = dict(_key_flags(responses, slope, key, options))
    judged = responses.item_answers >= ENOUGH_ANSWERS
    judged[list(of_keys)] = False
    flags: list[list[Flag]] = [[] for _ in slope]
    for item, flag in (*of_keys.items(), *_curve_flags(slope, fit, judged), *_drifts(drift), *_count_flags(responses)):
        flags[item].append(flag)
    return flags


def few_answers(count: int) -> Flag:
    return Flag("few_answers", f"It has {count} of the {ENOUGH_ANSWERS} answers needed, so its values are provisional.")


def _key_flags(
    responses: ResponseMatrix, slope: Floats, key: KeyEvidence, options: OptionChoices | None
) -> Iterator[tuple[int, Flag]]:
    answers = responses.item_answers
    significant = falls_significantly(responses, key)
    falling = ((key.z < _SUSPECT_Z) & (answers >= _FEWEST_TO_SUSPECT)) | (slope < 0)
    rivals = {} if options is None else dict(_rivals(options))
    for j in sorted({*np.flatnonzero(falling).tolist(), *rivals}):
        reasons, looks_like_key = [], False
        if falling[j]:
            reasons.append(
                f"Negative slope: abler learners get it right less often (correlation {key.correlation[j]:.2f} with "
                f"the other items, {answers[j]} answers)."
            )
        if j in rivals:
            reason, looks_like_key = rivals[j]
            reasons.append(reason)
        proven = (significant[j] or looks_like_key) and answers[j] >= ENOUGH_ANSWERS
        reasons.append("Check the key." if proven else "The evidence is not yet enough to act on.")
        yield j, Flag("miskeyed" if falling[j] or looks_like_key else "distractor", " ".join(reasons), bool(proven))


def _rivals(options: OptionChoices) -> Iterator[tuple[int, tuple[str, bool]]]:
    """Items with a suspect distractor: why, and whether it behaves as the key should.

    A mere lure may outdraw the key too, but then the key's choosers are the abler ones.
    """
    key_answers = options.key_answers[:, None]
    surplus = (options.answers - key_answers) / np.sqrt(options.answers + key_answers + 1)
    abler = options.lead > _RIVAL_Z
    like_key = (abler & (surplus > 0)) | ((surplus > _OUTDRAWS_Z) & (options.lead > _LEVEL_WITH_KEY_Z))
    for j in np.flatnonzero((abler | like_key).any(axis=1)).tolist():
        if like_key[j].any():
            rival = (options.answers[j] * like_key[j]).argmax()
            counts = f"{options.answers[j, rival]} chose option {rival + 1} and only {options.key_answers[j]} the key"
            yield j, (f"{counts}, and the key's choosers are no abler.", True)
        else:
            rival = options.lead[j].argmax()
            yield j, (f"Those who choose option {rival + 1} are abler than those who choose the key.", False)


def _curve_flags(slope: Floats, fit: ItemFit, judged: Mask) -> Iterator[tuple[int, Flag]]:
    misfits = np.flatnonzero(judged & (fit.p_value < _MISFIT_P) & (fit.rmsd > _MISFIT_RMSD)).tolist()
    few = len(misfits) <= max(2, _MOST_MISFITS * judged.sum())
    for j in misfits:
        reason = f"The share right lies {fit.rmsd[j]:.0%} from the item's curve on average, too far to be chance."
        yield j, Flag("misfit", reason if few else f"{reason} Many items do so: try another model.", bool(few))
    for j in np.flatnonzero(judged & (slope < _WEAK_SHARE * np.median(np.abs(slope)))).tolist():
        reason = f"It hardly tells abler from weaker learners (slope {slope[j]:.2f}), so its difficulty means little."
        yield j, Flag("weak", reason)


def _drifts(drift: Floats) -> Iterator[tuple[int, Flag]]:
    for j in np.flatnonzero(drift).tolist():
        change = f"{'harder' if drift[j] > 0 else 'easier'} by about {abs(drift[j]):.1f} logits"
        yield j, Flag("drifted", f"It has become {change} since the last calibration, so it was left out of the link.")


def _count_flags(responses: ResponseMatrix) -> Iterator[tuple[int, Flag]]:
    answers, right = responses.item_answers, responses.item_right
    for j in np.flatnonzero((answers > 1) & ((right == 0) | (right == answers))).tolist():
        reason = f"All {answers[j]} answers are {'right' if right[j] else 'wrong'}, so its values rest on the prior."
        yield j, Flag("constant", reason)
    for j in np.flatnonzero(answers < ENOUGH_ANSWERS).tolist():
        yield j, few_answers(answers[j])
