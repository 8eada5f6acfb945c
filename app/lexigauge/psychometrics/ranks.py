"""The tie between a word's frequency rank and the ability scale.

One unit of ability is one natural-log unit of rank, and a learner at 0 has an even chance of knowing the lemma of
rank 4,000. Learners who know 1,000 to 15,000 lemmas then lie between about -1.8 and 1.9.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

Floats = NDArray[np.float64]

MIDDLE_RANK = 4000
DISCRIMINATION = 2.0
"""Slope of a ranked item until real answers say otherwise."""
SCATTER = 0.5
"""Standard deviation of a word's true difficulty around what its rank predicts."""
ATYPICAL_SHIFT = 1.5
"""How much harder an atypical sense starts than its word's rank says."""
ATYPICAL_SCATTER = 1.2
PRIOR_SD = 1.5
"""Spread of the scoring prior of a ranked bank: wide, since beginners and near-native readers take the same test."""
ENOUGH_RANKS = 20
"""So many ranked items give sizes, however many others the bank has."""

_SLOPE_UNCERTAINTY = 0.26
_MOST_LEMMAS = 100_000
# A handful of items cannot overturn the assumed curve: it weighs as much as this many.
_ASSUMED_ITEMS = 3.0


def difficulty_from_rank(rank: ArrayLike) -> Floats:
    """The difficulty that frequency alone predicts for a word's typical sense; rank 1 is the commonest lemma."""
    return np.log(np.asarray(rank, dtype=np.float64) / MIDDLE_RANK)


def flattened(discrimination: ArrayLike, difficulty_sd: ArrayLike) -> Floats:
    """The slope of a logistic curve averaged over a normally uncertain difficulty (probit approximation)."""
    slope = np.asarray(discrimination, dtype=np.float64)
    return np.asarray(slope / np.sqrt(1 + (slope * np.asarray(difficulty_sd) / 1.7) ** 2))


@dataclass(frozen=True)
class RankCurve:
    """P(knows a lemma) = sigmoid(slope * (theta - intercept - steepness * difficulty_from_rank(rank)))."""

    intercept: float = 0.0
    steepness: float = 1.0
    slope: float = float(flattened(DISCRIMINATION, SCATTER))
    slope_uncertainty: float = _SLOPE_UNCERTAINTY
    """Standard deviation of the logarithm of `slope`."""
    lemmas: int = 20_000
    """Size counts the lemmas of rank 1 to this."""

    def difficulty(self, rank: ArrayLike) -> Floats:
        return self.intercept + self.steepness * difficulty_from_rank(rank)

    def probability_known(self, theta: ArrayLike, rank: ArrayLike, se: ArrayLike = 0.0) -> Floats:
        """Learners by ranks: the chance of knowing, not of guessing right. `se` is each ability's error."""
        slope = np.atleast_1d(flattened(self.slope, se))[:, None]
        return np.asarray(expit(slope * (np.atleast_1d(theta)[:, None] - np.atleast_1d(self.difficulty(rank)))))


def items_for_size(rank: Floats, typical: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The items that a bank's sizes rest on: none, if too few have a rank (which is NaN for the others)."""
    ranked = (rank <= _MOST_LEMMAS) & typical
    return np.asarray(ranked & (ranked.sum() >= min(ENOUGH_RANKS, typical.sum() / 2)))


def fit_rank_curve(rank: Floats, discrimination: Floats, difficulty: Floats, difficulty_se: Floats) -> RankCurve:
    """The curve that a bank's typical-sense ranked items imply, so that size follows the bank's own scale."""
    predicted = difficulty_from_rank(rank)
    centred = predicted - predicted.mean()
    steepness = max(float((centred @ difficulty + _ASSUMED_ITEMS) / (centred @ centred + _ASSUMED_ITEMS)), 0.1)
    intercept = float(np.mean(difficulty - steepness * predicted))
    unexplained = np.mean((difficulty - intercept - steepness * predicted) ** 2)
    unmeasured = np.mean(difficulty_se**2)
    return RankCurve(
        intercept=intercept,
        steepness=steepness,
        slope=float(flattened(max(float(np.median(discrimination)), 0.1), np.sqrt(unexplained + unmeasured))),
        # The better the items are measured, the less the slope is an assumption.
        slope_uncertainty=_SLOPE_UNCERTAINTY * float(np.clip(np.sqrt(unmeasured) / SCATTER, 0.2, 1.0)),
        lemmas=int(np.ceil(rank.max() / 1000) * 1000),
    )
