"""What the answers say about particular words, beyond what their text predicts."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lexigauge.kit.lemmas import lemma
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows, Target
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace, posterior_modes

# Prior standard deviations, in logits, of what the text leaves unexplained.
_LEMMA_SCATTER = 0.5
_USE_SCATTER = 0.6
_SLOPE_SCATTER = 0.15
_ROUNDS = 3


@dataclass(frozen=True)
class WordMemory:
    """Corrections to the terms of each answered use of a word, and to any other use of the same lemma."""

    keys: Rows = field(default_factory=lambda: np.zeros(0, np.int64))
    """Sorted hashes of uses and lemmas."""
    corrections: Floats = field(default_factory=lambda: np.zeros((0, 1), np.float32))

    def correct(self, terms: Floats, targets: Sequence[Target], language: str) -> Floats:
        if len(self.keys):
            for keys in _keys(targets, language):
                row = np.searchsorted(self.keys, keys) % len(self.keys)
                terms = terms + np.where((self.keys[row] == keys)[:, None], self.corrections[row], 0)
        return terms


def memorise(answers: Answers, terms: Floats, language: str) -> WordMemory:
    """Fit learners, lemmas and uses in turn, each to its posterior mode with the others held."""
    width = terms.shape[1] - 1
    use_keys, lemma_keys = _keys(answers.targets, language)
    uses, use_of = np.unique(use_keys, return_inverse=True)
    lemmas, lemma_of = np.unique(lemma_keys, return_inverse=True)
    scatter = np.array([_USE_SCATTER, *[_SLOPE_SCATTER] * width])
    by_use, by_lemma = np.zeros((len(uses), 1 + width)), np.zeros((len(lemmas), 1 + width))

    def refit(group_of: Rows, groups: int, others: Floats, z: Floats, scatter: Floats) -> Floats:
        offset = np.einsum("nk,nk->n", others[answers.target], z[answers.learner])
        slopes = z[:, : len(scatter)] * scatter
        return posterior_modes(answers, group_of[answers.target], groups, answers.learner, offset, slopes) * scatter

    for _ in range(_ROUNDS):
        z = LearnerSpace(np.zeros(width), np.eye(width)).fold_in(answers, terms + by_use[use_of] + by_lemma[lemma_of])
        z = np.c_[np.ones(len(z)), z]
        by_use = refit(use_of, len(uses), terms + by_lemma[lemma_of], z, scatter)
        by_lemma[:, :1] = refit(lemma_of, len(lemmas), terms + by_use[use_of], z, np.array([_LEMMA_SCATTER]))

    keys = np.concatenate([uses, lemmas])
    order = np.argsort(keys)
    return WordMemory(keys[order], np.concatenate([by_use, by_lemma])[order].astype(np.float32))


def _keys(targets: Sequence[Target], language: str) -> tuple[Rows, Rows]:
    lemmas = {word: lemma(word, language) for word in {target.word for target in targets}}
    return (
        _hashes(f"{target.start} {target.end} {target.sentence}" for target in targets),
        _hashes(f"lemma {lemmas[target.word]}" for target in targets),
    )


def _hashes(texts: Iterable[str]) -> Rows:
    return np.frombuffer(b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts), "<i8")
