"""Do atypical senses behave differently from typical ones? The analyses of the learner-token paper, sections 6 and 7.

Items are fitted with the same prior whatever their sense. A bank's own calibration expects an atypical sense to be
harder, and a test on that would find what it assumed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtrit

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.metrics import group_means, log_losses
from lexigauge.psychometrics.calibration import ResponseMatrix, calibrate
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Mask

PAPER_HELD_OUT_SHARE = 100 / 235
FEWEST_HELD_OUT = 6
"""The fewest differences for which a two-sided Wilcoxon test can reach 5%."""


@dataclass(frozen=True)
class SignedRankTest:
    units: int
    median_difference: float
    higher: int
    lower: int
    p_value: float


@dataclass(frozen=True)
class SenseContrast:
    items: ItemParameters
    difficulty: SignedRankTest
    discrimination: SignedRankTest


@dataclass(frozen=True)
class MethodScore:
    method: str
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    log_loss: float


@dataclass(frozen=True)
class MethodContrast:
    """Of `method` minus `against`, learner by learner."""

    method: str
    against: str
    accuracy: SignedRankTest
    log_loss: SignedRankTest


def signed_rank_test(differences: Floats) -> SignedRankTest:
    """Wilcoxon's, two-sided."""
    from scipy.stats import wilcoxon  # slow to import, and the API's start does not need it

    differences = differences.round(9)  # or rounding error would break ties
    p_value = float(wilcoxon(differences).pvalue) if differences.any() else 1.0
    higher, lower = int((differences > 0).sum()), int((differences < 0).sum())
    return SignedRankTest(len(differences), float(np.median(differences)), higher, lower, p_value)


def well_answered(responses: ResponseMatrix, pairs: NDArray[np.intp]) -> NDArray[np.intp]:
    """Of rows of (typical, atypical) item numbers, those whose two items can both be estimated."""
    return pairs[(responses.item_answers[pairs] >= ENOUGH_ANSWERS).all(axis=1)]


def contrast_senses(responses: ResponseMatrix, pairs: NDArray[np.intp]) -> SenseContrast:
    """Atypical minus typical under a 2PL. A word with several atypical items counts once, by their mean."""
    items = calibrate(responses).items
    typical, atypical = pairs.T

    def test(values: Floats) -> SignedRankTest:
        return signed_rank_test(group_means(typical, values[atypical] - values[typical]))

    return SenseContrast(items, test(items.difficulty), test(items.discrimination))


def hold_out_block(responses: ResponseMatrix, pairs: NDArray[np.intp], share: float, seed: int) -> Mask:
    """Marks all the atypical answers of a random share of the learners who also answered something else."""
    atypical = np.isin(responses.item, pairs[:, 1])
    eligible = np.intersect1d(responses.sitting[atypical], responses.sitting[~atypical])
    count = round(len(eligible) * share)
    if min(count, len(eligible) - count) < FEWEST_HELD_OUT:
        raise InvalidInputError(
            f"{len(eligible)} learners answered both atypical and other items, and holding out {share:.0%} of them "
            f"must leave at least {FEWEST_HELD_OUT} on each side; collect more answers"
        )
    return atypical & np.isin(responses.sitting, np.random.default_rng(seed).permutation(eligible)[:count])


def irt_predictions(responses: ResponseMatrix, pairs: NDArray[np.intp], held_out: Mask) -> dict[str, Floats]:
    """Each held-out answer's chance of being right, from a 2PL fitted without the block."""
    kept = {name: getattr(responses, name)[~held_out] for name in ("sitting", "item", "outcome")}
    fitted = calibrate(replace(responses, **kept))
    typical_of = np.arange(responses.shape[1])
    typical_of[pairs[:, 1]] = pairs[:, 0]
    theta, own = fitted.abilities[responses.sitting[held_out]], responses.item[held_out]
    return {
        name: expit(fitted.items.discrimination[item] * (theta - fitted.items.difficulty[item]))
        for name, item in (("irt_typical", typical_of[own]), ("irt_atypical", own))
    }


def compare_methods(
    responses: ResponseMatrix, held_out: Mask, chances: Mapping[str, Floats]
) -> tuple[list[MethodScore], list[MethodContrast]]:
    """Scores are means over learners, with 95% intervals, beside always predicting the commoner outcome."""
    learner, right = responses.sitting[held_out], responses.right[held_out]
    seen = responses.right[~held_out & np.isin(responses.item, responses.item[held_out])]
    chances = {"base_rate": np.full(len(right), (seen.sum() + 0.5) / (len(seen) + 1)), **chances}
    accuracy = {name: group_means(learner, (chance > 0.5) == right) for name, chance in chances.items()}
    loss = {name: group_means(learner, log_losses(right, chance)) for name, chance in chances.items()}
    scores = [MethodScore(name, *_with_interval(accuracy[name]), float(loss[name].mean())) for name in chances]
    contrasts = [
        MethodContrast(
            method,
            against,
            signed_rank_test(accuracy[method] - accuracy[against]),
            signed_rank_test(loss[method] - loss[against]),
        )
        for against, method in combinations(list(chances)[1:], 2)
    ]
    return scores, contrasts


def _with_interval(shares: Floats) -> tuple[float, float, float]:
    mean = float(shares.mean())
    margin = float(stdtrit(len(shares) - 1, 0.975) * shares.std(ddof=1) / np.sqrt(len(shares)))
    return mean, max(mean - margin, 0.0), min(mean + margin, 1.0)
