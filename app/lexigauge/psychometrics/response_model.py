"""The logistic response model, P = c + (1 - c) / (1 + exp(-a (theta - b))), on NumPy or torch arrays.

Each function takes a vector of abilities and returns a matrix of items by abilities.
"""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from array_api_compat import array_namespace

Array: TypeAlias = Any
"""An array of any library that follows the array API standard, which has no static type yet."""


@dataclass(frozen=True)
class ItemParameters:
    """Three vectors with an entry per item. A negative discrimination is kept as it is: it points to a wrong key."""

    discrimination: Array
    difficulty: Array
    guessing: Array

    def __len__(self) -> int:
        return int(self.difficulty.shape[0])

    def __getitem__(self, index: Array) -> Self:
        """The items picked by a slice, a mask or a vector of positions."""
        return type(self)(self.discrimination[index], self.difficulty[index], self.guessing[index])

    @property
    def intercept(self) -> Array:
        """The d of the slope-intercept form a theta + d, which R mirt reports."""
        return -self.discrimination * self.difficulty

    def rescaled(self, stretch: float, shift: float) -> Self:
        """The same curves on the scale stretch * theta + shift."""
        return type(self)(self.discrimination / stretch, self.difficulty * stretch + shift, self.guessing)


def log_sigmoid(logit: Array) -> Array:
    xp = array_namespace(logit)
    size = xp.abs(logit)
    return (logit - size) / 2 - xp.log1p(xp.exp(-size))


def sigmoid(logit: Array) -> Array:
    return array_namespace(logit).exp(log_sigmoid(logit))


def logits(theta: Array, items: ItemParameters) -> Array:
    return items.discrimination[:, None] * (theta[None, :] - items.difficulty[:, None])


def probability_known(theta: Array, items: ItemParameters) -> Array:
    """The chance of knowing the answer, lucky guesses left out."""
    return sigmoid(logits(theta, items))


def probability_correct(theta: Array, items: ItemParameters) -> Array:
    guessing = items.guessing[:, None]
    return guessing + (1 - guessing) * probability_known(theta, items)


def log_probabilities(theta: Array, items: ItemParameters) -> tuple[Array, Array]:
    """The logarithms of the chances of a right and of a wrong answer, finite however far theta is from the item."""
    xp = array_namespace(theta)
    logit = logits(theta, items)
    log_known = log_sigmoid(logit)
    log_wrong = xp.log1p(-items.guessing)[:, None] + log_known - logit
    guessable = items.guessing > 0
    log_guessing = xp.where(guessable, xp.log(xp.where(guessable, items.guessing, 1.0)), -xp.inf)
    return xp.logaddexp(log_known, log_guessing[:, None] + log_known - logit), log_wrong


def information(theta: Array, items: ItemParameters) -> Array:
    """Fisher information, a^2 (1 - P) / P ((P - c) / (1 - c))^2 (Lord 1980)."""
    xp = array_namespace(theta)
    log_right, log_wrong = log_probabilities(theta, items)
    return items.discrimination[:, None] ** 2 * xp.exp(log_wrong - log_right + 2 * log_sigmoid(logits(theta, items)))
