"""Platt scaling (Platt 1999) from a model's support for a statement to the probability that it is true. No torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

_FILE = "calibration.json"
_LEAST_SLOPE = 0.01


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, support: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(expit(self.slope * np.asarray(support, dtype=float) + self.intercept))

    @classmethod
    def fit(cls, support: ArrayLike, truth: ArrayLike) -> "Calibration":
        """For a statement that is as likely true as false beforehand, whatever the mix in the data."""
        from sklearn.linear_model import LogisticRegression

        scores = np.asarray(support, dtype=float)
        fitted = LogisticRegression(class_weight="balanced").fit(scores[:, None], truth)
        if fitted.coef_[0, 0] < _LEAST_SLOPE:  # A model that knows nothing says "about even", not the opposite.
            return cls(_LEAST_SLOPE, -_LEAST_SLOPE * float(scores.mean()))
        return cls(float(fitted.coef_[0, 0]), float(fitted.intercept_[0]))

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        return cls(**json.loads((folder / _FILE).read_text()))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self), indent=2) + "\n")
