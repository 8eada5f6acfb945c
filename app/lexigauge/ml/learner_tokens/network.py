"""What the two recipes have in common: their settings, their loss, and what a trained network can do."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from torch.nn.functional import logsigmoid

from lexigauge.ml.learner_tokens.answers import Answers, Floats, Target
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import History


class Network(ABC):
    """Knows nothing of any learner: their vectors are passed in, and are never in its files."""

    settings: Settings
    space: LearnerSpace

    @abstractmethod
    def logits(self, vectors: Floats, targets: Sequence[Target]) -> Floats:
        """Of knowing the word: a row per learner, a column per target."""

    @abstractmethod
    def answer_logits(self, vectors: Floats, answers: Answers) -> Floats:
        """The same, for just the pairs of learner and target that `answers` holds."""

    @abstractmethod
    def terms(self, targets: Sequence[Target]) -> Floats:
        """A row per target of what `LearnerSpace.fold_in` needs."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def write(self, folder: Path, arrays: dict[str, NDArray[Any]]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {"space.mean": self.space.mean, "space.basis": self.space.basis, **arrays}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        safetensors.numpy.save_file(contiguous, folder / "network.safetensors")
        (folder / "network.json").write_text(json.dumps({"settings": vars(self.settings)}), "utf-8")


@dataclass(frozen=True)
class Saved:
    """What `Network.write` wrote."""

    folder: Path
    settings: Settings
    space: LearnerSpace
    arrays: dict[str, NDArray[Any]]

    @classmethod
    def read(cls, folder: Path) -> "Saved":
        notes = json.loads((folder / "network.json").read_text("utf-8"))
        arrays = safetensors.numpy.load_file(folder / "network.safetensors")
        space = LearnerSpace(arrays.pop("space.mean"), arrays.pop("space.basis"))
        return cls(folder, Settings(**notes["settings"]), space, arrays)


def answer_loss(logits: torch.Tensor, answers: Answers) -> torch.Tensor:
    """Mean log loss, where the logit is of knowing and whoever does not know may still guess right."""
    correct, guessing, weight = (
        torch.as_tensor(column, device=logits.device) for column in (answers.correct, answers.guessing, answers.weight)
    )
    known, unknown = logsigmoid(logits.float()), logsigmoid(-logits.float())
    right = torch.logaddexp(known, unknown + guessing.clamp(min=1e-30).log())
    return -(weight * torch.where(correct == 1, right, unknown + torch.log1p(-guessing))).mean()


@dataclass(frozen=True)
class Run:
    """What a recipe's training gives."""

    network: Network
    vectors: Floats
    terms: Floats
    """Of the targets that it was trained on."""
    validation_logits: Floats
    """For the held-out answers, from weights that had not seen their sentences."""
    history: History
