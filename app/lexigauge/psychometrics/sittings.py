"""Ability per sitting for many learners at once, and whether it changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Ability, Integers, Mask, ScoringModel, ability_weights

_Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry per answer. Sittings are numbered from 0, and positions index the model's items."""

    sitting: Integers
    position: Integers
    outcome: Integers
    sittings: int

    def where(self, keep: Mask) -> "Answers":
        return Answers(self.sitting[keep], self.position[keep], self.outcome[keep], self.sittings)

    def of_sittings(self, chosen: Integers) -> "Answers":
        """The answers of the chosen sittings, renumbered in that order."""
        number = np.full(self.sittings, -1)
        number[chosen] = np.arange(len(chosen))
        renumbered = Answers(number[self.sitting], self.position, self.outcome, len(chosen))
        return renumbered.where(renumbered.sitting >= 0)

    def total(self, values: Floats | Mask | None = None) -> Floats:
        """The sum of a value of each answer, or the number of answers, per sitting."""
        return np.bincount(self.sitting, values, self.sittings).astype(np.float64)

    @cached_property
    def _distinct(self) -> tuple[sparse.csr_array, Integers, Integers]:
        """Each pair of item and outcome is evaluated once, however many sittings hold it."""
        pairs, column = np.unique(self.position * len(Outcome) + self.outcome, return_inverse=True)
        counts = sparse.csr_array(
            (np.ones(len(column), np.float32), (self.sitting, column)), shape=(self.sittings, len(pairs))
        )
        return counts, *np.divmod(pairs, len(Outcome))

    def log_likelihood(self, model: ScoringModel, slope: float = 1.0, dtype: DTypeLike = np.float64) -> Floats:
        """Sittings by tendencies by abilities."""
        return self._summed(model.log_likelihood(*self._distinct[1:], slope, dtype))

    def log_likelihood_of_clicking(self, model: ScoringModel) -> Floats:
        return self._summed(model.log_likelihood_of_clicking(*self._distinct[1:]))

    def _summed(self, table: Floats) -> Floats:
        pairs, tendencies, abilities = table.shape
        sums = self._distinct[0] @ table.reshape(pairs, tendencies * abilities)
        return np.asarray(sums).reshape(self.sittings, tendencies, abilities)


@dataclass(frozen=True)
class SittingScores:
    theta: Floats
    se: Floats
    log_prior: Floats
    """What each sitting was scored under: it carries the link to the sitting before."""
    theta_alone: Floats
    se_alone: Floats
    """Without the link, so that two sittings' errors are independent."""


def score_sittings(model: ScoringModel, log_likelihood: Floats, learner: Integers) -> SittingScores:
    """Score sittings that are sorted by learner and then by time; `learner` says whose each is."""
    theta_alone, se_alone = model.estimate(ability_weights(log_likelihood + model.log_prior))
    theta, se = theta_alone.copy(), se_alone.copy()
    log_prior = np.broadcast_to(model.log_prior, log_likelihood.shape).copy()
    has_next = np.append(learner[1:] == learner[:-1], False)
    current = np.unique(learner, return_index=True)[1]
    while len(previous := current[has_next[current]]):
        current = previous + 1
        log_prior[current] = model.log_prior_after(theta[previous], se[previous])
        theta[current], se[current] = model.estimate(ability_weights(log_likelihood[current] + log_prior[current]))
    return SittingScores(theta, se, log_prior, theta_alone, se_alone)


@dataclass(frozen=True)
class Change:
    difference: float
    se: float
    exceeds_error: bool


def change_between(earlier: Ability, later: Ability) -> Change:
    """The reliable change test (Jacobson and Truax 1991) at 95%, on two estimates made without the link."""
    difference, se = later.theta - earlier.theta, float(np.hypot(earlier.se, later.se))
    return Change(difference, se, abs(difference) > _Z_95 * se)
