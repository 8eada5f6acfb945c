"""Expected a posteriori ability on a grid (Bock and Mislevy 1982), with "I don't know" as an outcome of its own.

A learner knows an item with chance k. One who does not know abstains with a tendency d, and otherwise guesses:

    right: k + (1 - k) (1 - d) c        wrong: (1 - k) (1 - d) (1 - c)        abstains: (1 - k) d

The tendency is inferred per sitting, so posteriors are arrays of sittings by tendencies by abilities, in log space.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters, logits

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

_STANDARD_GRID = np.linspace(-6, 6, 121)
# Nearly all prior weight lies on never abstaining, which the first abstention rules out. So a sitting with none is
# scored by the plain 3PL, and the other weights decide from then on.
_TENDENCIES = np.array([1e-30, 0.05, 0.25, 0.5, 0.75, 0.96])
_TENDENCY_WEIGHTS = np.array([1.0, 2e-10, 2e-10, 2e-10, 2e-10, 3e-10])
_LARGEST_LOGIT = 60.0
_USUAL_CHANCE = 0.25

_DRIFT = 0.6
"""Typical change between two sittings, in standard deviations of the population."""
_WIDEST_LINK = 0.85
_LINK_DEGREES_OF_FREEDOM = 5


class Ability(NamedTuple):
    theta: float
    se: float


@dataclass(frozen=True, eq=False)
class ScoringModel:
    items: ItemParameters
    chance: Floats
    """One over each item's number of options; 0 where it has none."""
    prior_mean: float = 0.0
    prior_sd: float = 1.0

    @cached_property
    def grid(self) -> Floats:
        return np.asarray(self.prior_mean + self.prior_sd * _STANDARD_GRID)

    @cached_property
    def _tendencies(self) -> int:
        """Without guessing in the model the tendency changes nothing, and one node stands for all."""
        return len(_TENDENCIES) if np.any(self.items.guessing > 0) else 1

    @cached_property
    def _when_unknown(self) -> Floats:
        """Items by outcomes by tendencies: the chance of each outcome from a learner who does not know."""
        guessing = self.items.guessing[:, None]
        tendency = _TENDENCIES[: self._tendencies]
        table = np.empty((len(self.items), len(Outcome), self._tendencies))
        table[:] = np.where(guessing > 0, tendency, 1.0)[:, None, :]  # A skip or a time-out is an abstention too.
        table[:, Outcome.RIGHT] = guessing * (1 - tendency)
        table[:, Outcome.WRONG] = np.where(guessing > 0, (1 - guessing) * (1 - tendency), 1.0)
        return table

    @cached_property
    def _credit(self) -> Floats:
        """Items by outcomes. A curve fitted without guessing has the lucky guesses baked in, so on such an item an
        abstention earns what a guess would on average (Lord 1974)."""
        table = np.zeros((len(self.items), len(Outcome)))
        table[:, Outcome.DONT_KNOW :] = np.where(self.items.guessing > 0, 0.0, self.chance)[:, None]
        return table

    def log_likelihood(
        self, positions: Integers, outcomes: Integers, slope: float = 1.0, dtype: DTypeLike = np.float64
    ) -> Floats:
        """Answers by tendencies by abilities. `slope` multiplies every discrimination."""
        logit = (slope * logits(self.grid, self.items[positions])).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        return self._log_likelihood_at(logit.astype(dtype, copy=False), positions, outcomes)

    def log_likelihood_of_clicking(self, positions: Integers, outcomes: Integers) -> Floats:
        """Answers by tendencies by 1, for someone who picks options at random."""
        chance = np.where(self.chance[positions] > 0, self.chance[positions], _USUAL_CHANCE).clip(max=0.5)
        logit = np.where(self.items.guessing[positions] > 0, -_LARGEST_LOGIT, np.log(chance / (1 - chance)))
        return self._log_likelihood_at(logit[:, None], positions, outcomes)

    def _log_likelihood_at(self, logit: Floats, positions: Integers, outcomes: Integers) -> Floats:
        """Each chance is (1 - k) times a sum: its chance when unknown and, if right, the odds k / (1 - k)."""
        odds = np.exp(logit)
        by_knowing = (outcomes == Outcome.RIGHT.value)[:, None] * odds
        unknown, credit = (
            table[positions, outcomes].astype(logit.dtype) for table in (self._when_unknown, self._credit)
        )
        result: Floats = unknown[:, :, None] + by_knowing[:, None, :]
        np.log(result, out=result)
        result += (credit[:, None] * logit - np.log1p(odds))[:, None, :]
        return result

    @cached_property
    def log_tendency_prior(self) -> Floats:
        return np.asarray(np.log(_TENDENCY_WEIGHTS[: self._tendencies, None]))

    @cached_property
    def log_prior(self) -> Floats:
        """Tendencies by abilities, for a learner's first sitting."""
        density = np.exp(-0.5 * _STANDARD_GRID**2)
        return np.asarray(self.log_tendency_prior + np.log(density / density.sum()))

    def log_prior_after(self, theta: Floats, se: Floats) -> Floats:
        """The weak link: priors centred on the previous sittings' estimates.

        The tails are heavy (Student's t), so a learner who has leapt ahead is hardly held back.
        """
        scale = np.minimum(np.hypot(se, _DRIFT * self.prior_sd), _WIDEST_LINK * self.prior_sd)
        distance = (self.grid - theta[:, None]) / scale[:, None]
        linked = -(_LINK_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(distance**2 / _LINK_DEGREES_OF_FREEDOM)
        return np.asarray(self.log_tendency_prior + linked[:, None, :])

    def estimate(self, weights: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each row of `ability_weights`."""
        mean = weights @ _STANDARD_GRID
        # A posterior narrower than the grid can resolve (thousands of answers) must not claim an error of zero.
        variance = np.maximum(weights @ _STANDARD_GRID**2 - mean**2, 0.04**2)
        return self.prior_mean + self.prior_sd * mean, self.prior_sd * np.sqrt(variance)


def ability_weights(log_posterior: Floats) -> Floats:
    """Sittings by abilities, each row summing to 1."""
    weights: Floats = np.exp(log_posterior - log_posterior.max(axis=(1, 2), keepdims=True)).sum(axis=1)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights
