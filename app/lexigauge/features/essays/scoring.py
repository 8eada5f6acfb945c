"""Which model serves a language, and getting scores from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from zlib import crc32

import numpy as np
import sqlalchemy as sa

from lexigauge.features.essays.kind import KIND
from lexigauge.features.registry.service import active_version
from lexigauge.inference.client import InferenceClient
from lexigauge.ml.essay_order.corpus import Evidence, tidy
from lexigauge.ml.essay_order.description import Description, shipped_models
from lexigauge.ml.essay_order.ordering import scores_from_logits

_CHARACTERS_PER_CALL = 20_000
"""A few seconds on one core: a long request neither times out nor keeps the worker from the others."""


@dataclass(frozen=True)
class Scorer:
    language: str
    version: int | None
    name: str
    """Stored beside each score, so that a promotion, or an upgrade of the shipped weights, outdates it."""
    learned: Evidence
    pairwise: bool
    """Whether scores mean something only among the essays that were scored together."""

    def scores(self, inference: InferenceClient, texts: Sequence[str]) -> list[float]:
        """The worker sees the distinct texts in sorted order, so that the order given can change nothing."""
        texts = [tidy(text) for text in texts]
        distinct = sorted(set(texts))
        if self.pairwise:
            logits = np.zeros((len(distinct), len(distinct)))
            for a, b in combinations(range(len(distinct)), 2):
                pair = [distinct[a], distinct[b]]
                logits[a, b] = inference.call(KIND.name, self.language, self.version, "compare", pair)
            scores = scores_from_logits(logits - logits.T).tolist()
        else:
            calls = (inference.call(KIND.name, self.language, self.version, "score", part) for part in _parts(distinct))
            scores = [score for part in calls for score in part]
        score_of = dict(zip(distinct, scores, strict=True))
        return [score_of[text] for text in texts]


def find_scorer(connection: sa.Connection, language: str) -> Scorer | None:
    """The active version, or else the shipped model. Another language's model would only be guessing."""
    if version := active_version(connection, KIND.name, language):
        details = version.details
        return Scorer(language, version.id, f"version {version.id}", details["learned"], details["pairwise"])
    return _shipped_scorers().get(language)


@cache
def _shipped_scorers() -> dict[str, Scorer]:
    scorers = {}
    for language, folder in shipped_models().items():
        checksum = crc32(b"".join(file.read_bytes() for file in sorted(folder.glob("*.safetensors"))))
        scorers[language] = Scorer(language, None, f"shipped {checksum:08x}", Description.load(folder).learned, False)
    return scorers


def _parts(texts: Sequence[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for text in texts:
        if part and sum(map(len, part)) + len(text) > _CHARACTERS_PER_CALL:
            yield part
            part = []
        part.append(text)
    if part:
        yield part
