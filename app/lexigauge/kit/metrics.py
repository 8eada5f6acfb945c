"""How good predicted probabilities are, and how sure a figure is when its cases come in groups."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]

_BINS = 10
_RESAMPLES = 1000


def log_losses(truth: ArrayLike, chance: Floats) -> Floats:
    return np.asarray(-np.log(np.where(truth, chance, 1 - chance).clip(1e-7)))


def calibration_error(truth: Floats, chance: Floats) -> float:
    """The mean gap between predicted and observed shares, over ten bins of equal width weighted by their size."""
    bins = np.minimum(chance * _BINS, _BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, truth - chance)).sum() / len(truth))


def group_sums(groups: ArrayLike, *columns: ArrayLike) -> Floats:
    """A row for each group (a learner, a passage) in sorted order, and a column for each one given."""
    _, group = np.unique(groups, return_inverse=True)
    return np.column_stack([np.bincount(group, np.broadcast_to(column, group.shape)) for column in columns])


def group_means(groups: ArrayLike, values: ArrayLike) -> NDArray[np.float64]:
    sums, counts = group_sums(groups, values, 1).T
    return np.asarray(sums / counts)


def resampled_interval(sums: Floats, statistic: Callable[..., Floats]) -> list[float]:
    """The 95% interval of `statistic(total of each column)`, from resampling the rows of `group_sums`."""
    draws = np.random.default_rng(0).multinomial(len(sums), np.full(len(sums), 1 / len(sums)), _RESAMPLES)
    return [float(end) for end in np.percentile(statistic(*(draws @ sums).T), [2.5, 97.5])]
