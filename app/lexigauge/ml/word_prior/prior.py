"""The shipped English prior, ready to use."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lexigauge.kit.resources import shipped_folder
from lexigauge.kit.words import WordInSentence
from lexigauge.ml.word_prior.inputs import open_reader, read_inputs
from lexigauge.ml.word_prior.weights import PriorWeights
from lexigauge.ml.word_states import WordReader

_TARGETS_AT_ONCE = 25_000


def shipped_weights_path() -> Path:
    return shipped_folder("models") / "english-word-prior" / "weights.safetensors"


@dataclass(frozen=True)
class WordPrior:
    reader: WordReader
    weights: PriorWeights

    @classmethod
    def load(cls, device: torch.device) -> "WordPrior":
        return cls(open_reader(device), PriorWeights.load(shipped_weights_path()))

    def difficulty(self, targets: Sequence[WordInSentence]) -> NDArray[np.float64]:
        """Of each word in the sense that its sentence gives it, on the scale of `psychometrics.ranks`."""
        parts = [
            self.weights.difficulty(read_inputs(self.reader, targets[first : first + _TARGETS_AT_ONCE]))
            for first in range(0, len(targets), _TARGETS_AT_ONCE)
        ]
        return np.concatenate([np.empty(0), *parts])
