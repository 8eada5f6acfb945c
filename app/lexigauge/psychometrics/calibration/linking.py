"""Placing estimates on a bank's scale, and finding the items that have drifted off it.

The link is a moment form of Stocking and Lord (1983): the people who answered the common items keep their expected
score, and its covariance with their ability.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, ndtri

from lexigauge.psychometrics.calibration.expectation import Population, design
from lexigauge.psychometrics.calibration.maximization import typical_slope
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Mask

_EQUALLY_LIKELY = ndtri((np.arange(9) + 0.5) / 9)
_SLOPE_RANGE = 3.0
_DRIFT_Z = 2.33
_SMALLEST_DRIFT = 0.3
_SMALLEST_NEWS = 0.1
_FEWEST_NEW_ANSWERS = 10
_PURIFICATIONS = 6


@dataclass(frozen=True, eq=False)
class MeasuredItems:
    """Item estimates, with what a later calibration needs to link to them."""

    parameters: ItemParameters
    answers: Floats
    ability_mean: Floats
    """Of the sittings that answered each item, like `ability_sd`."""
    ability_sd: Floats
    covariance: Floats
    """Items by 2 by 2: of slope and intercept, given the scale."""

    @property
    def respondents(self) -> Floats:
        """Items by a few abilities that stand for those who answered."""
        return np.asarray(self.ability_mean[:, None] + self.ability_sd[:, None] * _EQUALLY_LIKELY)


@dataclass(frozen=True, eq=False)
class Anchor:
    """What fixes the origin and the unit: the curves of some items, or without any the population."""

    population: Population
    """Where the population is expected, or is put."""
    slope: float | None = None
    """If given, the unit is the one that makes this the typical slope."""
    targets: ItemParameters | None = None
    abilities: Floats | None = None
    """Items by the abilities at which they are compared with their targets."""
    weights: Floats | None = None

    @property
    def items(self) -> int:
        return 0 if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def is_population(self) -> bool:
        return not self.items

    def without(self, items: Mask) -> Self:
        return self if self.weights is None else replace(self, weights=self.weights * ~items)

    def transformation(self, items: ItemParameters, population: Population) -> tuple[float, float]:
        """The stretch and the shift that take these estimates to the anchored scale."""
        fixed = None if self.slope is None else typical_slope(items) / self.slope
        if self.is_population:
            stretch = fixed or self.population.sd / population.sd
            return stretch, self.population.mean - stretch * population.mean
        assert self.targets is not None
        stretch, shift = self._match(items, fixed)
        # Targets that hardly agree with the answers would otherwise blow the scale up or flatten it.
        even = typical_slope(items) / typical_slope(self.targets)
        bounded = float(np.clip(stretch, even / _SLOPE_RANGE, even * _SLOPE_RANGE))
        return (stretch, shift) if fixed or bounded == stretch else self._match(items, bounded)

    def _match(self, items: ItemParameters, stretch: float | None) -> tuple[float, float]:
        """Newton's method for the (u, v) with which the items at u theta + v score as their targets do at theta."""
        assert self.targets is not None
        assert self.abilities is not None
        assert self.weights is not None
        used = self.weights > 0
        items, theta, weights = items[used], self.abilities[used], self.weights[used, None]
        wanted, _ = _curve(theta, self.targets[used])
        terms = design(theta).reshape(-1, 2)
        free = slice(0 if stretch is None and np.ptp(theta) > 0.1 else 1, 2)
        line = np.array([1 / (stretch or 1.0), 0.0])
        for _ in range(30):
            right, rise = _curve(line[0] * theta + line[1], items)
            gap = (weights * (wanted - right)).ravel() @ terms
            derivative = terms.T * (weights * rise * np.abs(items.discrimination[:, None])).ravel() @ terms
            step = np.linalg.lstsq(derivative[free, free], gap[free])[0]
            line[free] += step / max(np.abs(step).max() / (0.5 * min(line[0], 1)), 1)
            if np.abs(step).max() < 1e-6:
                break
        return float(1 / line[0]), float(-line[1] / line[0])


def _curve(theta: Floats, items: ItemParameters) -> tuple[Floats, Floats]:
    """The chance of a right answer at each item's own abilities, and its derivative by the logit."""
    known = expit(items.discrimination[:, None] * (theta - items.difficulty[:, None]))
    floor = items.guessing[:, None]
    return floor + (1 - floor) * known, (1 - floor) * known * (1 - known)


def find_drift(old: MeasuredItems, new: MeasuredItems, link: Anchor, population: Population) -> Floats:
    """How much harder each item has become, in logits; 0 unless the change is both significant and large.

    A drifted item bends the link, so the worst are left out and the rest are linked again.
    """
    testable = (old.answers >= ENOUGH_ANSWERS) & (new.answers - old.answers >= _FEWEST_NEW_ANSWERS)
    testable &= old.parameters.discrimination > 0
    drifted = np.zeros(len(testable), bool)
    if link.is_population or not testable.any():
        return drifted.astype(float)
    for _ in range(_PURIFICATIONS):
        stretch, shift = link.without(drifted).transformation(new.parameters, population)
        change, z = _change(old, new, stretch, shift)
        found = testable & (np.abs(z) > _DRIFT_Z) & (np.abs(change) > _SMALLEST_DRIFT)
        # Most items must stay, or nothing would be left to say what the scale is.
        kept = found & (np.abs(z) > np.median(np.abs(z[testable])))
        if np.array_equal(kept, drifted):
            break
        drifted = kept
    return np.where(drifted, change, 0.0)


def _change(old: MeasuredItems, new: MeasuredItems, stretch: float, shift: float) -> tuple[Floats, Floats]:
    """The new estimate contains the old answers, so the variance of the difference is the difference of the
    variances (Hausman 1978), and a change among the new answers shows only diluted."""
    theta = new.respondents * stretch + shift
    (before, rise_before), (after, rise_after) = _curve(theta, old.parameters), _curve(new.respondents, new.parameters)
    rise = (rise_before + rise_after) / 2 + 1e-9
    harder = (before - after).sum(axis=1) / rise.sum(axis=1)
    centre = (rise * theta).sum(axis=1) / rise.sum(axis=1)
    variance = logit_variance(old.covariance, centre) + 1e-12
    news = (1 - logit_variance(new.covariance, (centre - shift) / stretch) / variance).clip(_SMALLEST_NEWS, 1)
    return harder / news, harder / np.sqrt(variance * news)


def logit_variance(covariance: Floats, theta: Floats) -> Floats:
    """The error variance of each item's logit at an ability of its own."""
    return np.asarray(np.einsum("ja,jab,jb->j", design(theta), covariance, design(theta)).clip(0))
