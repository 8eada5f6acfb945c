"""The E-step (Bock and Aitkin 1981): two products with a matrix that marks who gave which answer.

Everything whose size grows with the sittings is computed here, on the array library and device that the caller names.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from array_api_compat import array_namespace, device, is_numpy_namespace, to_device

from lexigauge.psychometrics.calibration.responses import Codes, ResponseMatrix
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import Array, ItemParameters, logits

_GUESSING_CLASSES = 4
_SINGLE_PRECISION_FROM = 200_000
# Above this share of filled cells a dense product is faster than a sparse one.
_DENSE_FROM = 0.08
_LARGEST_DENSE = 2**24
_LARGEST_LOGIT = 30.0
# Keeps single precision clear of denormal numbers, which are a hundred times slower.
_SMALLEST_LOG_WEIGHT = -40.0


class Population(NamedTuple):
    """The normal distribution of the sittings' abilities."""

    mean: float = 0.0
    sd: float = 1.0

    def rescaled(self, stretch: float, shift: float) -> "Population":
        return Population(self.mean * stretch + shift, self.sd * stretch)


@dataclass(frozen=True)
class Curves:
    """The items' curves at the quadrature nodes, as arrays that broadcast to guessing classes by items by nodes."""

    theta: Floats
    known: Floats
    floor: Floats

    @classmethod
    def at(cls, theta: Floats, logit: Floats, floor: Floats) -> "Curves":
        return cls(theta, 1 / (1 + np.exp(-logit.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))), floor)

    @cached_property
    def right(self) -> Floats:
        return self.floor + (1 - self.floor) * self.known

    @cached_property
    def score_of_right(self) -> Floats:
        """The derivative of log P(right) by the logit. That of log P(wrong) is minus `known`."""
        return (1 - self.known) * (1 - self.floor / self.right)


@dataclass(frozen=True)
class Posterior:
    curves: Curves
    versions: list[Curves]
    """The curves over which the log-likelihood was averaged: just `curves`, unless the items are uncertain."""
    counts: Floats
    """Expected answers: wrong and right, by guessing classes, by items, by nodes."""
    population: Population
    """Of all the posteriors together."""
    weights: Array
    """Sittings by nodes, still on the device."""
    log_likelihoods: Array


class Expectation:
    """`guessing` is where the items' lower asymptotes start, and `chance` one over their numbers of options, or 0."""

    def __init__(self, responses: ResponseMatrix, guessing: Floats, chance: Floats, like: Array = None) -> None:
        like = np.empty(0) if like is None else like
        self._xp, self._device = array_namespace(like), device(like)
        self.precise = len(responses) < _SINGLE_PRECISION_FROM
        self._dtype = self._xp.float64 if self.precise else self._xp.float32
        self.responses = responses
        self.nodes = _nodes(responses.lengths)
        self._log_prior = -(self.nodes**2) / 2 - np.log(np.exp(-(self.nodes**2) / 2).sum())
        self._guess_rates, sitting_class = _guessing_classes(responses, guessing)
        self._shape = (2, len(self._guess_rates), responses.shape[1], len(self.nodes))
        self._answered = self._to_device(responses.lengths > 0)
        self._by_sitting, self._by_answer = self._indicators(sitting_class, np.where(guessing > 0, 0.0, chance))

    def posterior(self, items: ItemParameters, population: Population, covariance: Floats | None = None) -> Posterior:
        """With the `covariance` of each item's slope and intercept, this is the E-step of variational EM."""
        xp = self._xp
        theta = population.mean + population.sd * self.nodes
        logit, floor = logits(theta, items), (self._guess_rates[:, None] * items.guessing)[:, :, None]
        curves = Curves.at(theta, logit, floor)
        versions = [curves]
        if covariance is not None:
            error = np.sqrt(np.einsum("qa,jab,qb->jq", design(theta), covariance, design(theta), optimize=True).clip(0))
            versions = [Curves.at(theta, logit + side * error, floor) for side in (-1, 1)]
        table = np.mean([np.log([(1 - floor) * (1 - each.known), each.right]) for each in versions], axis=0)

        joint = self._by_sitting @ self._to_device(table.reshape(-1, len(theta)))
        joint += self._to_device(self._log_prior)
        peak = xp.max(joint, axis=1)
        joint -= peak[:, None]
        weights = xp.exp(xp.maximum(joint, self._to_device(np.array(_SMALLEST_LOG_WEIGHT))))
        total = weights @ self._to_device(np.ones_like(theta))
        weights /= total[:, None]

        mass = on_host(self._answered @ weights)
        mean = float(mass @ theta / mass.sum())
        spread = Population(mean, float(np.sqrt(mass @ (theta - mean) ** 2 / mass.sum())))
        return Posterior(curves, versions, self._count(weights), spread, weights, peak + xp.log(total))

    def abilities(self, posterior: Posterior) -> tuple[Floats, Floats]:
        """Each sitting's posterior mean and standard deviation."""
        theta = posterior.curves.theta
        mean, square = on_host(posterior.weights @ self._to_device(np.stack([self.nodes, self.nodes**2], axis=1))).T
        # A posterior narrower than the nodes can resolve must not claim an error of zero.
        variance = np.maximum(square - mean**2, (self.nodes[1] - self.nodes[0]) ** 2 / 12)
        sd = (theta[1] - theta[0]) / (self.nodes[1] - self.nodes[0])
        return theta.mean() + sd * mean, sd * np.sqrt(variance)

    def weighted_counts(self, posterior: Posterior, per_sitting: Floats) -> Floats:
        return self._count(posterior.weights * self._to_device(per_sitting)[:, None])

    def _count(self, weights: Array) -> Floats:
        return on_host(self._by_answer @ weights).reshape(self._shape)

    def _to_device(self, values: Any) -> Array:
        return self._xp.asarray(values, dtype=self._dtype, device=self._device)

    def _indicators(self, sitting_class: Codes | None, credit: Floats) -> tuple[Array, Array]:
        responses, (_, classes, items, _) = self.responses, self._shape
        rows = responses.sitting
        values: Array = np.ones(len(responses), np.float64 if self.precise else np.float32)
        columns = responses.item + responses.right * (classes * items)
        if sitting_class is not None:
            columns += sitting_class[rows] * items
        if credit.any() and len(omits := np.flatnonzero(responses.abstained)):
            # A curve without a floor has lucky guesses baked in, so an abstention earns a guess's worth (Lord 1974).
            earned = credit[responses.item[omits]].astype(values.dtype)
            values[omits] -= earned
            rows, values = np.append(rows, rows[omits]), np.append(values, earned)
            columns = np.append(columns, columns[omits] + classes * items)
        return self._matrix_and_transpose(values, rows, columns, (responses.shape[0], 2 * classes * items))

    def _matrix_and_transpose(
        self, values: Array, rows: Codes, columns: Codes, shape: tuple[int, int]
    ) -> tuple[Array, Array]:
        """The array API has no sparse matrices, so this alone is written for each library."""
        xp, cells = self._xp, shape[0] * shape[1]
        dense = len(values) > _DENSE_FROM * cells and cells <= _LARGEST_DENSE
        if is_numpy_namespace(xp):
            marks = scipy.sparse.coo_array((values, (rows, columns)), shape)
            matrix = marks.toarray() if dense else marks.tocsr()
            return matrix, matrix.T
        places = xp.stack([xp.asarray(axis, dtype=xp.int64, device=self._device) for axis in (rows, columns)])
        marks = xp.sparse_coo_tensor(places, self._to_device(values), shape, check_invariants=False)
        return (marks.to_dense(), marks.t().to_dense()) if dense else (marks.coalesce(), marks.t().coalesce())


def design(theta: Floats) -> Floats:
    """The derivatives of a logit by the slope and the intercept."""
    return np.stack([theta, np.ones_like(theta)], axis=-1)


def on_host(values: Array) -> Floats:
    return np.asarray(to_device(values, "cpu"), dtype=np.float64)


def _nodes(lengths: Codes) -> Floats:
    """Standard normal nodes, close enough together for the narrow posteriors of long sittings."""
    spacing = np.clip(2.2 / np.sqrt(max(np.percentile(lengths, 99), 1)), 0.05, 0.25)
    return np.linspace(-6, 6, 2 * round(6 / spacing) + 1)


def _guessing_classes(responses: ResponseMatrix, guessing: Floats) -> tuple[Floats, Codes | None]:
    """How often each class guesses when it does not know, and each sitting's class.

    Wrong answers and abstentions both mean not knowing, so their ratio tells the habit apart from the ability.
    """
    if not guessing.any() or not responses.abstained.any():
        return np.ones(1), None
    wrong = ~responses.right & ~responses.abstained
    guesses = np.bincount(responses.sitting, wrong / (1 - guessing[responses.item]), responses.shape[0])
    unknown = guesses + np.bincount(responses.sitting, responses.abstained, responses.shape[0])
    rate = (guesses + guesses.sum() / unknown.sum() / 2) / (unknown + 0.5)
    _, classes = np.unique(np.round(rate * (_GUESSING_CLASSES - 1)), return_inverse=True)
    return np.bincount(classes, rate) / np.bincount(classes), classes
