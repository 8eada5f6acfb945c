"""Putting each block of features on one footing: a total variance of 1 over the training essays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

Vector = NDArray[np.float32]

_FEWEST_ESSAYS = 3
"""An n-gram in fewer essays than this gets no weight: it tells of a writer, not of writing."""
_FARTHEST = 4.0
"""Standard deviations at which a measure is held, so that a very long essay does not score without bound."""
_DENSE_SHARE = 0.03
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Scaling:
    """Measures are standardised; counts are weighted by inverse document frequency, and brought to length 1."""

    factors: Vector
    centre: Vector
    """Empty for counts, which stay sparse."""

    @classmethod
    def fit(cls, matrix: Any) -> "Scaling":
        if scipy.sparse.issparse(matrix):
            essays = np.bincount(matrix.indices, minlength=matrix.shape[1])
            rarity = (essays >= _FEWEST_ESSAYS) * (1 + np.log((1 + matrix.shape[0]) / (1 + essays)))
            return cls(rarity.astype(np.float32), np.zeros(0, np.float32))
        spread = matrix.std(axis=0, dtype=np.float64)
        factors = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-4)
        return cls(factors.astype(np.float32), matrix.mean(axis=0))

    def apply(self, matrix: Any) -> Any:
        if scipy.sparse.issparse(matrix):
            return normalize(matrix @ scipy.sparse.diags_array(self.factors.astype(np.float32)))
        return np.clip((matrix - self.centre) * self.factors, -_FARTHEST, _FARTHEST)


def inner_products(matrix: Any) -> NDArray[np.float32]:
    """Between all rows. Common n-grams go through a dense product, which is many times faster for them."""
    if not scipy.sparse.issparse(matrix):
        return np.asarray(matrix @ matrix.T, dtype=np.float32)
    count = matrix.shape[0]
    common = np.bincount(matrix.indices, minlength=matrix.shape[1]) > _DENSE_SHARE * count
    products, rare = inner_products(matrix[:, common].toarray()), matrix[:, ~common]
    for start in range(0, count, _ROWS_AT_ONCE):
        products[start : start + _ROWS_AT_ONCE] += (rare[start : start + _ROWS_AT_ONCE] @ rare.T).toarray()
    return products


def total_variance(products: NDArray[np.float32]) -> float:
    return max(float(products.diagonal().mean() - products.mean()), 1e-4)
