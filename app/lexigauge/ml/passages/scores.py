"""The KCQA paper's metrics (its section 5.2), with true as the positive class. No torch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lexigauge.kit.metrics import Floats, group_sums, resampled_interval


def classification_scores(passages: Sequence[str], truth: ArrayLike, said: ArrayLike) -> dict[str, float | list[float]]:
    """F1 comes with a 95% interval from resampling passages, and with what always answering true would get."""
    truth, said = np.asarray(truth, dtype=bool), np.asarray(said, dtype=bool)
    counts = group_sums(passages, truth & said, said, truth)
    hits, said_true, are_true = counts.sum(axis=0)
    precision, recall = hits / max(said_true, 1), hits / max(are_true, 1)
    return {
        "statements": len(truth),
        "f1": float(_f1(hits, said_true, are_true)),
        "f1_interval": resampled_interval(counts, _f1),
        "always_true_f1": float(_f1(are_true, len(truth), are_true)),
        "precision": float(precision),
        "recall": float(recall),
        "gap": float(recall - precision),
    }


def _f1(hits: ArrayLike, said_true: ArrayLike, are_true: ArrayLike) -> Floats:
    return np.asarray(np.multiply(2, hits) / np.maximum(np.add(said_true, are_true), 1))
