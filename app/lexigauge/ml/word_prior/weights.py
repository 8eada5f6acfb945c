"""The prior's arithmetic: score = how hard the word is + how far its sentence moves it from its usual sense."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from lexigauge.ml.word_prior.inputs import LAYERS, Floats, Inputs
from lexigauge.psychometrics.ranks import difficulty_from_rank

KNOT_RANKS = np.geomspace(100, 35_000, 24).round().astype(np.intp)

_SURFACE_EMPHASIS = 5.0
_KERNEL_SHARPNESS = 2.0
_COMMONEST = 100


@dataclass(frozen=True)
class Basis:
    """Standardises inputs and measures a word's likeness to fixed landmark words."""

    surface_mean: Floats
    surface_sd: Floats
    state_mean: Floats
    state_sd: Floats
    landmarks: NDArray[np.float16]

    def states(self, states: Floats) -> Floats:
        return (states - self.state_mean) / self.state_sd

    def surface(self, surface: Floats) -> Floats:
        return (surface - self.surface_mean) / self.surface_sd

    def position(self, surface: Floats, alone: Floats) -> Floats:
        meaning = self.states(alone).reshape(len(alone), len(LAYERS), -1).mean(axis=1)
        return np.hstack([self.surface(surface) * _SURFACE_EMPHASIS, meaning])

    def likeness(self, positions: Floats) -> Floats:
        """A Gaussian kernel, as wide as the landmarks' spread."""
        landmarks = self.landmarks.astype(np.float32)
        norms = (landmarks**2).sum(axis=1)
        distances = (positions**2).sum(axis=1)[:, None] + norms - 2 * positions @ landmarks.T
        return np.asarray(np.exp(-_KERNEL_SHARPNESS * distances / (2 * norms.mean())))

    def word_features(self, surface: Floats, alone: Floats) -> Floats:
        return np.hstack([self.likeness(self.position(surface, alone)), self.surface(surface)])

    def movement(self, inputs: Inputs) -> Floats:
        return (inputs.in_context - inputs.alone[inputs.form]) / self.state_sd


@dataclass(frozen=True)
class PriorWeights:
    basis: Basis
    word: Floats
    sense: Floats
    usual_shift: Floats
    """The mean sense shift in running text, which counts as none."""
    knots: Floats
    """The word scores that `KNOT_RANKS` lemmas of the language stay under."""

    def word_scores(self, surface: Floats, alone: Floats) -> Floats:
        return self.basis.word_features(surface, alone) @ self.word

    def sense_shifts(self, inputs: Inputs) -> Floats:
        """`movement` times `sense`, without making that matrix."""
        weights = self.sense / self.basis.state_sd
        return np.asarray(inputs.in_context @ weights - (inputs.alone @ weights)[inputs.form] - self.usual_shift)

    def scores(self, inputs: Inputs) -> Floats:
        """Linear in rated complexity, up to a constant."""
        return self.word_scores(inputs.surface, inputs.alone)[inputs.form] + self.sense_shifts(inputs)

    def difficulty(self, inputs: Inputs) -> NDArray[np.float64]:
        """Scores on the scale of `psychometrics.ranks`."""
        word = self.word_scores(inputs.surface, inputs.alone)
        # The training sets have few function words, so rank limits how hard a word's usual sense can be.
        hardest = difficulty_from_rank(inputs.ranks) + np.log10(inputs.ranks / _COMMONEST).clip(0, 1)
        excess = np.maximum(self.on_scale(word) - hardest, 0)
        return np.asarray(self.on_scale(word[inputs.form] + self.sense_shifts(inputs)) - excess[inputs.form])

    def on_scale(self, scores: Floats) -> NDArray[np.float64]:
        """A word that n lemmas are easier than gets rank n's difficulty, so that predictions add up to sizes."""
        levels = difficulty_from_rank(KNOT_RANKS)
        slope = (levels[-1] - levels[0]) / (self.knots[-1] - self.knots[0])
        beyond = scores - np.clip(scores, self.knots[0], self.knots[-1])
        return np.asarray(np.interp(scores, self.knots, levels) + slope * beyond)

    def save(self, path: Path) -> None:
        arrays = {**vars(self.basis), **vars(self)}
        del arrays["basis"]
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "PriorWeights":
        arrays = load_file(path)
        basis = Basis(**{name: arrays.pop(name) for name in Basis.__dataclass_fields__})
        return cls(basis, **arrays)
