"""Finding the sentences of a passage that bear on a statement, by IDF-weighted shared terms."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lexigauge.ml.korean.morphemes import analyse


def bigrams(text: str) -> set[str]:
    letters = re.sub(r"\W", "", text)
    return {letters[at : at + 2] for at in range(len(letters) - 1)}


def content_words(text: str) -> set[str]:
    return {morpheme.form for morpheme in analyse(text) if morpheme.is_content}


class Match:
    """Which terms of one statement each sentence holds. Selections are sentence indices, best first."""

    def __init__(self, held: NDArray[np.bool_], weights: NDArray[np.float64], sizes: NDArray[np.float64]) -> None:
        self._held = held
        self._weights = weights
        self.closeness = held @ weights / sizes

    def nearest(self, count: int) -> list[int]:
        return [int(index) for index in np.argsort(-self.closeness, kind="stable")[:count]]

    def covering(self, count: int) -> list[int]:
        """Each next sentence is the one that adds most of what the others left out."""
        chosen = self.nearest(1)
        while len(chosen) < min(count, len(self._held)):
            gains = self._held @ (self._weights * np.where(self._held[chosen].any(axis=0), 0.15, 1))
            gains[chosen] = -1
            chosen.append(int(gains.argmax()))
        return chosen

    def window(self, count: int) -> list[int]:
        """The run of consecutive sentences that holds most of the statement."""
        count = min(count, len(self._held))
        runs = [list(range(start, start + count)) for start in range(len(self._held) - count + 1)]
        return max(runs, key=lambda run: self.coverage(run) + 0.1 * self.closeness[run].sum())

    def coverage(self, sentences: Sequence[int] | slice = slice(None)) -> float:
        """The weighted share of the statement's terms that these sentences hold."""
        return float(self._held[sentences].any(axis=0) @ self._weights)


class SentenceIndex:
    def __init__(self, sentences: Sequence[str], terms: Callable[[str], set[str]] = bigrams) -> None:
        self._terms = terms
        self._sentences = [terms(sentence) for sentence in sentences]
        self._counts = Counter(term for sentence in self._sentences for term in sentence)
        sizes = np.array([max(len(sentence), 1) for sentence in self._sentences])
        # Long sentences share terms by chance; a mild root keeps them from always winning.
        self._sizes = (sizes / sizes.mean()) ** 0.25

    def match(self, statement: str) -> Match:
        terms = sorted(self._terms(statement))
        held = np.array([[term in sentence for term in terms] for sentence in self._sentences], dtype=bool)
        weights = np.log1p(len(self._sentences) / np.array([max(self._counts[term], 1) for term in terms]))
        return Match(held, weights / max(weights.sum(), 1e-9), self._sizes)
