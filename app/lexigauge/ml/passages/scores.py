"""The KCQA paper's metrics (its section 5.2), with true as the positive class. No torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 1000


def classification_scores(passages: Sequence[str], truth: ArrayLike, said: ArrayLike) -> dict[str, float | list[float]]:
    """F1 comes with a 95% interval from resampling passages, and with what always answering true would get."""
    truth, said = np.asarray(truth, dtype=bool), np.asarray(said, dtype=bool)
    _, passage = np.unique(passages, return_inverse=True)
    counts = np.stack([np.bincount(passage, weights) for weights in (truth & said, said, truth)], axis=-1)
    hits, said_true, are_true = counts.sum(axis=0)
    precision, recall = hits / max(said_true, 1), hits / max(are_true, 1)
    draws = np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), _RESAMPLES)
    return {
        "statements": len(truth),
        "f1": float(_f1(counts.sum(axis=0))),
        "f1_interval": np.percentile(_f1(draws @ counts), [2.5, 97.5]).tolist(),
        "always_true_f1": float(_f1(np.array([are_true, len(truth), are_true]))),
        "precision": float(precision),
        "recall": float(recall),
        "gap": float(recall - precision),
    }


def _f1(counts: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1))
