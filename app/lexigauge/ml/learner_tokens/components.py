"""Reading ability, and what else tells learners apart, from the principal components of their vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lexigauge.ml.learner_tokens.answers import Floats

_COMPONENTS = 4


@dataclass(frozen=True)
class Components:
    mean: Floats
    axes: Floats
    """A row per component, of unit length."""
    deviations: Floats
    explained: Floats
    """Each component's share of the variance."""

    def scores(self, vectors: Floats) -> Floats:
        """A column per component, in standard deviations of the learners that the model was trained on."""
        return (vectors - self.mean) @ self.axes.T / self.deviations


def principal_components(vectors: Floats, logits: Callable[[Floats], Floats]) -> tuple[Components, Floats]:
    """Also their loadings, components by words: how far a logit moves with one standard deviation.

    `logits` gives vectors by words. Each component is signed so that a higher score means more words known.
    """
    from sklearn.decomposition import PCA

    found = PCA(min(_COMPONENTS, len(vectors) - 1, vectors.shape[1]), random_state=0).fit(vectors)
    deviations = np.sqrt(found.explained_variance_).clip(1e-6)
    steps = found.components_ * deviations[:, None]
    above, below = np.split(logits(found.mean_ + np.concatenate([steps, -steps])), 2)
    loadings = (above - below) / 2
    sign = np.where(loadings.mean(axis=1, keepdims=True) < 0, -1, 1)
    explained = np.nan_to_num(found.explained_variance_ratio_)
    return Components(found.mean_, found.components_ * sign, deviations, explained), loadings * sign
