"""Fitting the prior: two ridge regressions on frozen states. The settings come from cross-validation by word."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from lexigauge.ml.word_prior.inputs import Floats, Inputs
from lexigauge.ml.word_prior.weights import KNOT_RANKS, Basis, PriorWeights

_LANDMARKS = 1200
_KERNEL_SCALE, _SURFACE_SCALE, _CONTEXT_SCALE = 40.0, 10.0, 0.4
_SENSE_PENALTY, _WORD_PENALTY = 3000.0, 3000.0
_WITHIN_WORD_WEIGHT = 2.0
_SENSE_SHARE = 0.75
_LEVEL_WEIGHT = 0.1


@dataclass(frozen=True)
class Ratings:
    """One entry per target of the inputs."""

    values: NDArray[np.float64]
    is_level: NDArray[np.bool_]
    """True for a sense's CEFR level, False for a CompLex rating."""
    headwords: NDArray[np.str_]

    def select(self, rows: NDArray[np.intp]) -> "Ratings":
        return Ratings(self.values[rows], self.is_level[rows], self.headwords[rows])


def fit_prior(inputs: Inputs, ratings: Ratings, lemmas: tuple[Floats, Floats], seed: int = 0) -> PriorWeights:
    """`lemmas` holds the surface features and states of the language's lemmas, which set the scale."""
    basis = _fit_basis(inputs, np.random.default_rng(seed))
    whitening = _whitening(basis)
    features = basis.word_features(inputs.surface, inputs.alone)
    count, width = len(whitening), inputs.alone.shape[1]
    design = np.hstack([features[:, :count] @ whitening, features[:, count:] * _SURFACE_SCALE])[inputs.form]

    levels = ratings.is_level
    target = np.empty(len(levels), dtype=np.float32)
    for rows in (levels, ~levels):
        target[rows] = (ratings.values[rows] - ratings.values[rows].mean()) / ratings.values[rows].std()

    in_context = basis.states(inputs.in_context[levels]) * _CONTEXT_SCALE
    senses = np.hstack([design[levels], in_context])
    sense = _fit_levels(senses, target[levels], ratings.headwords[levels])[-width:] * _CONTEXT_SCALE * _SENSE_SHARE
    shifts = basis.movement(inputs) @ sense

    # The two sets' ratings have no common zero, so the levels get an offset of their own.
    ridge = Ridge(_WORD_PENALTY).fit(
        np.column_stack([design, levels * np.float32(100)]), target - shifts, np.where(levels, _LEVEL_WEIGHT, 1.0)
    )
    word = np.concatenate([whitening @ ridge.coef_[:count], ridge.coef_[count:-1] * _SURFACE_SCALE]).astype(np.float32)
    weights = PriorWeights(basis, word, sense, shifts[~levels].mean(keepdims=True), knots=np.empty(0, np.float32))
    shares = KNOT_RANKS / max(len(lemmas[0]), KNOT_RANKS[-1])
    return replace(weights, knots=np.quantile(weights.word_scores(*lemmas), shares).astype(np.float32))


def _fit_basis(inputs: Inputs, random: np.random.Generator) -> Basis:
    surface, states = inputs.surface[inputs.form], inputs.alone[inputs.form]
    no_landmarks = np.empty(0, np.float16)
    basis = Basis(surface.mean(0), surface.std(0) + 1e-3, states.mean(0), states.std(0) + 1e-3, no_landmarks)
    chosen = random.permutation(len(inputs.surface))[:_LANDMARKS]
    return replace(basis, landmarks=basis.position(inputs.surface[chosen], inputs.alone[chosen]).astype(np.float16))


def _whitening(basis: Basis) -> Floats:
    """Makes ridge on the likenesses equal kernel ridge (the Nyström method)."""
    values, vectors = np.linalg.eigh(basis.likeness(basis.landmarks.astype(np.float32)))
    return np.asarray(_KERNEL_SCALE * vectors / np.sqrt(values.clip(1e-3)), dtype=np.float32)


def _fit_levels(design: Floats, target: Floats, headwords: NDArray[np.str_]) -> Floats:
    """Fits the levels, and with more weight their differences between the senses of one word."""
    rows = np.column_stack([design, target])
    _, word, counts = np.unique(headwords, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), rows.shape[1]), dtype=np.float32)
    np.add.at(sums, word, rows)
    within = (rows - sums[word] / counts[word, None])[counts[word] > 1] * np.sqrt(_WITHIN_WORD_WEIGHT)
    both = np.vstack([rows - rows.mean(axis=0), within], dtype=np.float32)
    return np.asarray(Ridge(_SENSE_PENALTY, fit_intercept=False).fit(both[:, :-1], both[:, -1]).coef_, np.float32)
