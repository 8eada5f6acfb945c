"""Differential item functioning: items that are harder for one group than for equally able others."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from lexigauge.psychometrics.calibration import em
from lexigauge.psychometrics.calibration.expectation import Expectation, Population
from lexigauge.psychometrics.calibration.maximization import logit_scores
from lexigauge.psychometrics.calibration.responses import Codes, ResponseMatrix
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Mask

_SIGNIFICANT = 0.02
_SMALLEST_EFFECT = 0.43
"""In logits: where ETS's category of negligible differences ends (one delta unit)."""
_PURIFICATIONS = 3


@dataclass(frozen=True)
class GroupDifferences:
    """One group against all the others, item by item. NaN where either side has too few answers."""

    population: Population
    answers: Codes
    harder_by: Floats
    """In logits."""
    error: Floats
    p_value: Floats

    @property
    def flagged(self) -> Mask:
        # Asking the estimate itself to reach the smallest effect would miss half of the items that just have it.
        return (self.p_value < _SIGNIFICANT) & (np.abs(self.harder_by) + self.error >= _SMALLEST_EFFECT)


def compare_groups(
    responses: ResponseMatrix, group: Codes, estimate: em.Estimate, chance: Floats
) -> list[GroupDifferences]:
    """`group` numbers each sitting's group from 0; a sitting with a negative number is left out.

    Each group has an ability distribution of its own, so being weaker overall is not taken for bias.
    """
    members = [responses.of_sittings(group == number) for number in range(group.max() + 1)]
    populations, gradients, informations = zip(*(_residuals(part, estimate, chance) for part in members), strict=True)
    all_gradient, all_information = sum(gradients), sum(informations)
    all_answers = sum(part.item_answers for part in members)
    results = []
    for part, population, gradient, information in zip(members, populations, gradients, informations, strict=True):
        others = np.maximum(all_information - information, 1e-9)
        testable = np.minimum(part.item_answers, all_answers - part.item_answers) >= ENOUGH_ANSWERS
        gap = np.where(testable, (all_gradient - gradient) / others - gradient / information, np.nan)
        error = np.where(testable, np.sqrt(1 / information + 1 / others), np.nan)
        gap = _purified(gap, error, estimate.items.discrimination)
        results.append(GroupDifferences(population, part.item_answers, gap, error, 2 * ndtr(-np.abs(gap / error))))
    return results


def _residuals(responses: ResponseMatrix, estimate: em.Estimate, chance: Floats) -> tuple[Population, Floats, Floats]:
    """The group's abilities, and each item's score and information for a change of its intercept."""
    fit = em.fit(Expectation(responses, estimate.items.guessing, chance), estimate, None, None)
    scores = logit_scores(fit.posterior)
    return fit.estimate.population, scores.gradient.sum(axis=1), scores.information.sum(axis=1) + 1e-9


def _purified(gap: Floats, error: Floats, slope: Floats) -> Floats:
    """Biased items shift a group's abilities, which makes all fair items look biased the other way. Take that out."""
    testable = ~np.isnan(gap)
    fair = testable
    for _ in range(_PURIFICATIONS):
        if not fair.any():
            break
        weight = (slope / error**2)[fair]
        gap = gap - slope * (weight @ gap[fair]) / (weight @ slope[fair])
        size = np.abs(gap / error)
        fair = testable & (size <= max(2.5, np.median(size[testable])))
    return gap
