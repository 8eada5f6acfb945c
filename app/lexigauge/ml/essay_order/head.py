"""The learned part of the `score` recipe: a linear function of the scaled blocks, bent into log odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy.special import exprel

from lexigauge.ml.essay_order.corpus import Floats
from lexigauge.ml.essay_order.features import Blocks
from lexigauge.ml.essay_order.scaling import Scaling, Vector

_FILE = "head.safetensors"


@dataclass(frozen=True)
class Head:
    scalings: Mapping[str, Scaling]
    weights: Mapping[str, Vector]
    intercept: float
    bend: float
    scale: float

    def scores(self, blocks: Blocks) -> Floats:
        parts = [self.scalings[name].apply(blocks[name]) @ weights for name, weights in self.weights.items()]
        return self.scale * bent(np.array(parts, dtype=np.float64).sum(axis=0) + self.intercept, self.bend)

    def save(self, folder: Path) -> None:
        tensors = {"link": np.array([self.intercept, self.bend, self.scale], dtype=np.float32)}
        for name, scaling in self.scalings.items():
            # Half precision halves the large n-gram tables, and moves a score by about 0.001.
            precision = np.float32 if len(scaling.centre) else np.float16
            parts = {"factors": scaling.factors, "centre": scaling.centre, "weights": self.weights[name]}
            tensors |= {f"{name}.{part}": values.astype(precision) for part, values in parts.items()}
        safetensors.numpy.save_file(tensors, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "Head":
        stored = {key: values.astype(np.float32) for key, values in safetensors.numpy.load_file(folder / _FILE).items()}
        names = sorted(key.removesuffix(".weights") for key in stored if key.endswith(".weights"))
        return cls(
            {name: Scaling(stored[f"{name}.factors"], stored[f"{name}.centre"]) for name in names},
            {name: stored[f"{name}.weights"] for name in names},
            *stored["link"].tolist(),
        )


def bent(values: Floats, bend: float) -> Floats:
    """(1 - exp(-bend * value)) / bend. It keeps every order, but a gap between beginners says more about time."""
    return np.asarray(values * exprel(-bend * values))
