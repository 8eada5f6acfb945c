"""A trained version as the API sees it: a few small arrays from the database, and the network on the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.knowledge.kind import KIND
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.features.registry.service import active_version
from lexigauge.inference.client import InferenceClient
from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.words import WORDS_PER_CALL, in_calls, pack_words
from lexigauge.ml.learner_tokens.answers import Floats, Target
from lexigauge.ml.learner_tokens.components import Components
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace

MAX_PAPER_PAIRS = 60_000
"""Learners times targets, for the recipe that runs the encoder once for each."""

_PAPER_PAIRS_PER_CALL = 256


@dataclass(frozen=True)
class Model:
    version: ModelVersion
    space: LearnerSpace
    components: Components

    @classmethod
    def of(cls, version: ModelVersion) -> Self:
        def arrays(part: str) -> dict[str, Floats]:
            return {name: np.array(values, np.float32) for name, values in version.details[part].items()}

        return cls(version, LearnerSpace(**arrays("space")), Components(**arrays("components")))

    @property
    def is_paper(self) -> bool:
        return bool(self.version.metrics["recipe"] == "paper")

    def check_size(self, learners: int, targets: int) -> None:
        if self.is_paper and learners * targets > MAX_PAPER_PAIRS:
            raise TooLargeError(
                f"{learners:,} learners times {targets:,} words is over the limit of {MAX_PAPER_PAIRS:,} for a model "
                'of the "paper" recipe; ask about fewer, or train with the "shared" recipe'
            )

    def terms(self, inference: InferenceClient, targets: Sequence[Target]) -> Floats:
        most = _PAPER_PAIRS_PER_CALL // 2 if self.is_paper else WORDS_PER_CALL
        return np.concatenate([self._call(inference, "terms", part) for part in in_calls(targets, most)])

    def logits(self, inference: InferenceClient, vectors: Floats, targets: Sequence[Target]) -> Floats:
        if not self.is_paper:
            return self.space.coordinates_of(vectors) @ self.terms(inference, targets).T
        groups = np.array_split(vectors, range(_PAPER_PAIRS_PER_CALL, len(vectors), _PAPER_PAIRS_PER_CALL))
        parts = list(in_calls(targets, _PAPER_PAIRS_PER_CALL // len(groups[0])))
        return np.block([[self._call(inference, "logits", p, vectors=g.tolist()) for p in parts] for g in groups])

    def _call(self, inference: InferenceClient, operation: str, targets: Sequence[Target], **more: Any) -> Floats:
        payload = pack_words(targets) | more
        return np.array(inference.call(KIND.name, self.version.scope, self.version.id, operation, payload), np.float32)


def active_model(connection: sa.Connection, bank: Bank) -> Model | None:
    version = active_version(connection, KIND.name, bank.id)
    return Model.of(version) if version else None
