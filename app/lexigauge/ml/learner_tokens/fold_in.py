"""Fitting a few numbers per learner, or per word, while everything else stays frozen. Needs no torch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows

_MOST_STEPS = 40
_TOLERANCE = 2e-3
_ROUNDING = 1e-5
_GROUPS_AT_ONCE = 10_000


@dataclass(frozen=True)
class LearnerSpace:
    """The Gaussian prior of learner vectors: `mean + z @ basis`, with z standard normal.

    A target's *terms* are its logit for the mean learner, followed by the logit's slope along each z.
    """

    mean: Floats
    basis: Floats

    def fold_in(self, answers: Answers, terms: Floats) -> Floats:
        """The most probable vector of each learner, given a row of terms per target."""
        return (self.mean + coordinates(answers, terms) @ self.basis).astype(np.float32)

    def holds(self, vectors: Floats) -> NDArray[np.bool_]:
        """Which vectors lie in this space, as all do that were folded in."""
        nearest = self.mean + self.coordinates_of(vectors)[:, 1:] @ self.basis
        return np.asarray(np.linalg.norm(vectors - nearest, axis=1) <= _ROUNDING * np.linalg.norm(vectors, axis=1))

    def coordinates_of(self, vectors: Floats) -> Floats:
        """Back from vectors to z, `with_constant`."""
        return with_constant((vectors - self.mean) @ np.linalg.pinv(self.basis.astype(np.float64)))


def coordinates(answers: Answers, terms: Floats) -> Floats:
    """Each learner's most probable z."""
    offset = terms[answers.target, 0]
    return posterior_modes(answers, answers.learner, answers.learners, answers.target, offset, terms[:, 1:])


def shifted(terms: Floats, shifts: Floats) -> Floats:
    """The terms with every learner's logit moved by each target's shift."""
    return np.column_stack([terms[:, 0] + shifts, terms[:, 1:]])


def with_constant(z: Floats) -> Floats:
    """Coordinates whose dot product with a target's terms is the logit."""
    return np.column_stack([np.ones(len(z)), z]).astype(np.float32)


def pair_logits(learners: Floats, terms: Floats, answers: Answers) -> Floats:
    """One per answer, from coordinates `with_constant`."""
    return np.asarray(np.einsum("nk,nk->n", learners[answers.learner], terms[answers.target]))


def posterior_modes(
    answers: Answers, group: Rows, groups: int, partner: Rows, offset: Floats, slopes: Floats
) -> Floats:
    """Each group's z under a standard normal prior. An answer's logit is `offset + z[group] @ slopes[partner]`."""
    modes = np.zeros((groups, slopes.shape[1]))
    order = np.argsort(group, kind="stable")
    bounds = np.searchsorted(group[order], np.arange(groups + 1))
    for first in range(0, groups, _GROUPS_AT_ONCE):
        edges = bounds[first : first + _GROUPS_AT_ONCE + 1]
        rows = order[edges[0] : edges[-1]]
        used, column = np.unique(partner[rows], return_inverse=True)
        modes[first : first + len(edges) - 1] = _newton(
            answers[rows], edges - edges[0], column, offset[rows], slopes[used].astype(np.float64)
        )
    return modes


def _newton(answers: Answers, edges: Rows, column: Rows, offset: Floats, slopes: Floats) -> Floats:
    """Answers are sorted by group, so that sums over a group's answers are sparse matrix products."""
    groups, width = len(edges) - 1, slopes.shape[1]
    group = np.repeat(np.arange(groups), np.diff(edges))
    slope_of_answer = slopes[column]
    outer = (slopes[:, :, None] * slopes[:, None, :]).reshape(len(slopes), width * width)

    def by_group(values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values * answers.weight, column, edges), shape=(groups, len(slopes)))

    z, previous, radius = np.zeros((groups, width)), np.zeros((groups, width)), np.ones(groups)
    for _ in range(_MOST_STEPS):
        known = expit(offset + np.einsum("nk,nk->n", z[group], slope_of_answer)).clip(1e-12)
        knew = answers.correct * known / answers.chance_correct(known)  # A right answer may have been a guess.
        gradient = by_group(knew - known) @ slopes - z
        curvature = (by_group(known * (1 - known)) @ outer).reshape(groups, width, width) + np.eye(width)
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        length = np.linalg.norm(step, axis=1)
        if length.max() < _TOLERANCE:
            break
        # Far from the mode the curvature vanishes and Newton overshoots, so a group that turns back goes slower.
        radius[np.einsum("gk,gk->g", step, previous) < 0] /= 2
        previous = step * np.minimum(1, radius / length.clip(1e-12))[:, None]
        z += previous
    return z
