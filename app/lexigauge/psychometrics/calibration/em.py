"""The EM loop, with parameter expansion (Liu, Rubin and Wu 1998) and Anderson acceleration (Walker and Ni 2011)."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.psychometrics.calibration.expectation import Expectation, Population, Posterior
from lexigauge.psychometrics.calibration.linking import Anchor
from lexigauge.psychometrics.calibration.maximization import from_intercepts, improve_items, typical_slope
from lexigauge.psychometrics.calibration.priors import Priors
from lexigauge.psychometrics.calibration.settings import MOST_GUESSING
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters

_MOST_ITERATIONS = 300
_MEMORY = 8
_LONGEST_JUMP = 2.0
# A few sittings say little of a population's spread: the starting population weighs as much as this many.
_ASSUMED_SITTINGS = 3


class Estimate(NamedTuple):
    items: ItemParameters
    population: Population

    def rescaled(self, stretch: float, shift: float) -> "Estimate":
        return Estimate(self.items.rescaled(stretch, shift), self.population.rescaled(stretch, shift))


@dataclass(frozen=True)
class Fit:
    estimate: Estimate
    posterior: Posterior
    iterations: int
    converged: bool


def fit(
    expectation: Expectation,
    start: Estimate,
    priors: Priors | None,
    anchor: Anchor | None,
    progress: Progress = no_progress,
    covariance: Floats | None = None,
) -> Fit:
    """Without priors the items stay as they are, and only the population is estimated.

    Each step frees the population's mean and spread, and the anchor then puts everything back on the wanted scale.
    """
    tolerance = 2e-5 if expectation.precise else 1e-3
    assumed = anchor.population if anchor else start.population
    sittings = int(np.count_nonzero(expectation.responses.lengths))
    doubt = 0.0 if anchor and anchor.is_population else _ASSUMED_SITTINGS / (sittings + _ASSUMED_SITTINGS)
    estimate, accelerator, done = start, _Accelerator(), 0.0
    for iteration in range(1, _MOST_ITERATIONS + 1):
        progress(done, "fitting")
        posterior = expectation.posterior(*estimate, covariance)
        items = improve_items(posterior, estimate.items, priors) if priors else estimate.items
        seen = posterior.population
        sd = float(np.sqrt(seen.sd**2 + doubt * (assumed.sd**2 - seen.sd**2)))
        sd = priors.likeliest_spread(sd, sittings, typical_slope(items)) if priors else sd
        population = Population(seen.mean + doubt * (assumed.mean - seen.mean), sd)
        improved = Estimate(items, population)
        if anchor:
            improved = improved.rescaled(*anchor.transformation(items, population))
        before, after = _packed(estimate), _packed(improved)
        change = float(np.abs(after - before).max())
        if change < tolerance or iteration == _MOST_ITERATIONS:
            break
        done = max(done, float(np.log(change) / np.log(tolerance)), iteration / _MOST_ITERATIONS)
        estimate = _unpacked(accelerator.extrapolate(before, after), items.guessing, priors)
    if covariance is not None:
        posterior = expectation.posterior(*estimate)
    return Fit(estimate, posterior, iteration, change < tolerance)


def _packed(estimate: Estimate) -> Floats:
    items, (mean, sd) = estimate
    return np.concatenate([items.discrimination, items.intercept, items.guessing, [mean, np.log(sd)]])


def _unpacked(values: Floats, fixed_guessing: Floats, priors: Priors | None) -> Estimate:
    slope, intercept, guessing = values[:-2].reshape(3, -1)
    guessing = np.where(
        priors.estimates_guessing if priors else False, guessing.clip(1e-3, MOST_GUESSING), fixed_guessing
    )
    return Estimate(from_intercepts(slope, intercept, guessing), Population(values[-2], np.exp(values[-1])))


class _Accelerator:
    """Jumps to the mix of recent steps whose changes cancel best, and starts afresh when a jump made things worse."""

    def __init__(self) -> None:
        self._steps: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)

    def extrapolate(self, before: Floats, after: Floats) -> Floats:
        change = after - before
        if self._steps and np.linalg.norm(change) > 1.5 * np.linalg.norm(self._steps[-1][1]):
            self._steps.clear()
        self._steps.append((after, change))
        if len(self._steps) < 3:
            return after
        results, changes = (np.diff(series, axis=0) for series in zip(*self._steps, strict=True))
        jump = -np.linalg.lstsq(changes.T, change, rcond=1e-8)[0] @ results
        if (change + jump) @ change < 0:
            # Where the steps grow, the point at which they would cancel lies behind, and the fit is leaving it.
            jump = -jump
            self._steps.clear()
        return np.asarray(after + jump / max(np.abs(jump).max() / _LONGEST_JUMP, 1))
