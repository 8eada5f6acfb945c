"""Judging statements: retrieve a few premises for each, ask the model, and calibrate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.corpus import LabelledPassage, shipped_files, shipped_passages
from lexigauge.ml.passages.nli import Entailment
from lexigauge.ml.passages.reading import DENIED, Claim, Pair, Passage

Nli = Callable[[Sequence[Pair]], NDArray[np.float32]]


def support(nli: Nli, claims: Sequence[Claim]) -> NDArray[np.float64]:
    """For each claim, the entailment logit less the contradiction logit, averaged over its views.

    Support for its negation counts against it, which cancels what a statement gains just by sharing words.
    """
    logits = nli([pair for claim in claims for pair in claim.views.values()])
    signs = [-1 if view == DENIED else 1 for claim in claims for view in claim.views]
    owners = np.repeat(np.arange(len(claims)), [len(claim.views) for claim in claims])
    return np.bincount(owners, (logits[:, 0] - logits[:, 2]) * signs) / np.bincount(owners)


def labelled_claims(passages: Sequence[LabelledPassage]) -> tuple[list[Claim], list[bool]]:
    read = [(Passage(each.text), each.statements) for each in passages]
    claims = [passage.claim(statement) for passage, statements in read for statement in statements]
    return claims, [truth for each in passages for truth in each.statements.values()]


@dataclass(frozen=True)
class Judge:
    nli: Nli
    calibration: Calibration

    @classmethod
    def pretrained(cls, name: str, device: torch.device) -> "Judge":
        """Any NLI model. One other than the default is calibrated now, on a third of the shipped statements."""
        nli = Entailment.load(name, device)
        if name == DEFAULT_NLI_MODEL:
            return cls(nli, Calibration.load(shipped_files()))
        claims, truth = labelled_claims(shipped_passages())
        return cls(nli, Calibration.fit(support(nli, claims[::3]), truth[::3]))

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "Judge":
        """What a training run saved."""
        return cls(Entailment.load(str(folder), device), Calibration.load(folder))

    def probabilities(self, claims: Sequence[Claim]) -> NDArray[np.float64]:
        return self.calibration(support(self.nli, claims))
