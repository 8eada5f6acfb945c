"""How well the items and the whole test work."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from lexigauge.psychometrics.calibration.expectation import Posterior
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters

ABILITY_GROUPS = 8
_TINY = 1e-9


@dataclass(frozen=True)
class ItemFit:
    """Each item's answers in groups of rising ability (items by groups), and how far they lie from its curve."""

    ability: Floats
    answers: Floats
    share_right: Floats
    rmsd: Floats
    """Root mean square gap between the share right and the curve."""
    p_value: Floats
    infit: Floats
    """Observed over expected squared residuals: 1 is as the model says, more is noisier."""


@dataclass(frozen=True)
class KeyEvidence:
    correlation: Floats
    """Between a right answer and the ability that the other items show."""
    z: Floats


def item_fit(posterior: Posterior) -> ItemFit:
    """From the E-step's expected counts (Stone 2000), which stay valid when items were chosen adaptively.

    Those counts are smoother than real ones, so the p-value errs on the side of the item.
    """
    (wrong, right), curve = posterior.counts, posterior.curves.right
    total = wrong + right
    at_node = total.sum(axis=0)
    count = at_node.sum(axis=1) + _TINY
    group = ((at_node.cumsum(axis=1) - at_node / 2) / count[:, None] * ABILITY_GROUPS).astype(int)
    cell = (group.clip(0, ABILITY_GROUPS - 1) + ABILITY_GROUPS * np.arange(len(count))[:, None]).ravel()

    def grouped(values: Floats) -> Floats:
        sums = np.bincount(cell, values.sum(axis=0).ravel(), len(count) * ABILITY_GROUPS)
        return np.asarray(sums, dtype=np.float64).reshape(-1, ABILITY_GROUPS)

    answers, variance = grouped(total) + _TINY, grouped(total * curve * (1 - curve))
    gap = grouped(right - total * curve)
    return ItemFit(
        ability=grouped(total * posterior.curves.theta) / answers,
        answers=answers,
        share_right=grouped(right) / answers,
        rmsd=np.sqrt((gap**2 / answers).sum(axis=1) / count),
        # Where hardly a surprise is expected, one stray answer would otherwise look like proof.
        p_value=chdtrc(ABILITY_GROUPS - 2, (gap**2 / (variance + 0.25)).sum(axis=1)),
        infit=grouped(right * (1 - curve) ** 2 + wrong * curve**2).sum(axis=1) / (variance.sum(axis=1) + _TINY),
    )


def respondent_abilities(posterior: Posterior) -> tuple[Floats, Floats]:
    """The mean and the spread of the abilities of those who answered each item."""
    theta, counts = posterior.curves.theta, posterior.counts.sum(axis=(0, 1))
    shares = counts / (counts.sum(axis=1, keepdims=True) + _TINY)
    mean = shares @ theta
    return mean, np.sqrt(np.maximum(shares @ theta**2 - mean**2, _TINY))


def key_evidence(posterior: Posterior, variance_counts: Floats, items: ItemParameters) -> KeyEvidence:
    """Whether those who are right are abler than those who are not. No prior or fixed slope can hide a wrong key here.

    The item's own pull on each ability, the posterior variance times its score, is taken out first.
    """
    curves, counts = posterior.curves, posterior.counts.sum(axis=1)
    own_pull = np.stack([-variance_counts[0] * curves.known, variance_counts[1] * curves.score_of_right])
    answers = counts.sum(axis=2) + _TINY
    means = (counts @ curves.theta - own_pull.sum(axis=(1, 3)) * items.discrimination) / answers
    total = answers.sum(axis=0)
    _, spread = respondent_abilities(posterior)
    between_people = np.maximum(spread**2 - variance_counts.sum(axis=(0, 1, 3)) / total, 0.1 * spread**2)
    correlation = ((means[1] - means[0]) * np.sqrt(answers.prod(axis=0) / between_people) / total).clip(-1, 1)
    correlation[answers.min(axis=0) < 0.5] = 0
    return KeyEvidence(correlation, correlation * np.sqrt(np.maximum(total - 1, 0)))


def marginal_reliability(abilities: Floats, errors: Floats) -> float:
    """The share of the variance of ability that the estimates capture."""
    return float(abilities.var() / (abilities.var() + np.mean(errors**2)))


def kr20(responses: ResponseMatrix) -> float | None:
    """Kuder and Richardson's formula 20, over the sittings that answered every item. None unless most did."""
    items = np.count_nonzero(responses.item_answers)
    complete = responses.lengths == items
    if items < 2 or complete.sum() < max(np.count_nonzero(responses.lengths) / 2, 2):
        return None
    whole = responses if complete.all() else responses.of_sittings(complete)
    variance = np.bincount(whole.sitting, whole.right).var()
    share = whole.item_right / whole.shape[0]
    return float(items / (items - 1) * (1 - share @ (1 - share) / variance)) if variance else None
