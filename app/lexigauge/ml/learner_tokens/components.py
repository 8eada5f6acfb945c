"""Reading ability, and what else tells learners apart, from the principal components of their vectors."""

from dataclasses import dataclass

import numpy as np

from lexigauge.ml.learner_tokens.answers import Floats
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace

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

    def loadings(self, space: LearnerSpace, terms: Floats) -> Floats:
        """Targets by components: how far a word's logit moves with one standard deviation of the component."""
        return terms[:, 1:] @ ((self.axes * self.deviations[:, None]) @ np.linalg.pinv(space.basis)).T


def principal_components(vectors: Floats, space: LearnerSpace, terms: Floats) -> Components:
    """Each component is signed so that a higher score means more words known, on average over `terms`."""
    from sklearn.decomposition import PCA

    found = PCA(min(_COMPONENTS, len(vectors) - 1, vectors.shape[1]), random_state=0).fit(vectors)
    deviations = np.sqrt(found.explained_variance_).clip(1e-6)
    explained = np.nan_to_num(found.explained_variance_ratio_)
    effect = Components(found.mean_, found.components_, deviations, explained).loadings(space, terms).mean(axis=0)
    return Components(found.mean_, found.components_ * np.where(effect < 0, -1, 1)[:, None], deviations, explained)
