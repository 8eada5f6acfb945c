"""Serving the English prior on the worker."""

from collections import OrderedDict
from hashlib import blake2b
from typing import Any, NamedTuple

from lexigauge.features.registry.kinds import ModelSource, Predictor
from lexigauge.ml.encoders import best_device
from lexigauge.ml.word_prior.prior import WordPrior

REMEMBERED_WORDS = 200_000

_Key = tuple[bytes, int, int]


class _Target(NamedTuple):
    word: str
    sentence: str
    start: int
    end: int


class _RememberingPrior:
    """A class reads the same text, so results are kept: under a digest of the sentence, not its text."""

    def __init__(self, prior: WordPrior) -> None:
        self._prior = prior
        self._known: OrderedDict[_Key, float] = OrderedDict()

    def difficulty(self, payloads: list[Any]) -> list[Any]:
        requests: list[list[_Key]] = []
        missing: dict[_Key, _Target] = {}
        for payload in payloads:
            sentences = payload["sentences"]
            digests = [blake2b(sentence.encode(), digest_size=16).digest() for sentence in sentences]
            requests.append([(digests[index], start, end) for index, start, end in payload["spans"]])
            for key, (index, start, end) in zip(requests[-1], payload["spans"], strict=True):
                if key in self._known:
                    self._known.move_to_end(key)
                else:
                    missing[key] = _Target(sentences[index][start:end], sentences[index], start, end)
        self._known.update(zip(missing, self._prior.difficulty(list(missing.values())).tolist(), strict=True))
        results = [[self._known[key] for key in keys] for keys in requests]
        while len(self._known) > REMEMBERED_WORDS:
            self._known.popitem(last=False)
        return results


def load(source: ModelSource) -> Predictor:
    return {"difficulty": _RememberingPrior(WordPrior.load(best_device())).difficulty}
