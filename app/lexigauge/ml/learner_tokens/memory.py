"""What the answers say about particular words, beyond what their text predicts."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lexigauge.kit.lemmas import lemma
from lexigauge.kit.metrics import group_means
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows, Target
from lexigauge.ml.learner_tokens.fold_in import coordinates, pair_logits, posterior_modes, shifted, with_constant

# Prior standard deviations, in logits, of what the text leaves unexplained.
_SCATTERS = ((0.6, 0.3), (0.4,), (0.8,))
"""A use's difficulty and slope, a lemma's difficulty, and a family's."""
_FAMILY_LETTERS = 5
"""Lemmas that begin alike for so long are taken to be related, as "invest" and "investor" are."""
_ROUNDS = 3


@dataclass(frozen=True)
class WordMemory:
    """Corrections to the terms of each answered use of a word, and to any other use of its lemma or its family."""

    keys: Rows = field(default_factory=lambda: np.zeros(0, np.int64))
    """Sorted hashes of uses, lemmas and families."""
    corrections: Floats = field(default_factory=lambda: np.zeros((0, 1), np.float32))

    def correct(self, terms: Floats, targets: Sequence[Target], language: str) -> Floats:
        if len(self.keys):
            for keys in _keys(targets, language):
                row = np.searchsorted(self.keys, keys) % len(self.keys)
                terms = terms + np.where((self.keys[row] == keys)[:, None], self.corrections[row], 0)
        return terms


def memorise(answers: Answers, terms: Floats, language: str) -> WordMemory:
    """Fit the difficulty of each use, lemma and family, and each use's discrimination, with the learners held still."""
    terms = shifted(terms, answers.shifts)
    z = with_constant(coordinates(answers, terms))
    # Turns a learner's coordinates into 1 and their general ability, in standard deviations.
    general = np.zeros((2, terms.shape[1]))
    general[0, 0], general[1, 1:] = 1, terms[:, 1:].mean(axis=0)
    ability = z @ general[1]
    general[1, 0] = -ability.mean()
    general[1] /= max(ability.std(), 0.5)

    def refit(group_of: Rows, others: Floats, *scatter: float) -> Floats:
        directions = general[: len(scatter)] * np.array(scatter)[:, None]
        offset = pair_logits(z, others, answers)
        groups = int(group_of.max()) + 1
        modes = posterior_modes(answers, group_of[answers.target], groups, answers.learner, offset, z @ directions.T)
        return np.asarray(modes @ directions)

    # By use, by lemma and by family: the distinct keys, each target's among them, and each one's correction.
    found = [np.unique(keys, return_inverse=True) for keys in _keys(answers.targets, language)]
    parts: list[Floats] = [np.zeros((len(keys), terms.shape[1])) for keys, _ in found]
    for _ in range(_ROUNDS):
        for level, (_, group_of) in enumerate(found):
            others = terms - parts[level][group_of]
            parts[level] = refit(group_of, others, *_SCATTERS[level])
            terms = others + parts[level][group_of]

    parts[0] = shifted(parts[0], group_means(found[0][1], answers.shifts))
    keys = np.concatenate([keys for keys, _ in found])
    order = np.argsort(keys)
    return WordMemory(keys[order], np.concatenate(parts)[order].astype(np.float32))


def _keys(targets: Sequence[Target], language: str) -> tuple[Rows, Rows, Rows]:
    lemmas = {word: lemma(word, language) for word in {target.word for target in targets}}
    return (
        _hashes(f"{target.start} {target.end} {target.sentence}" for target in targets),
        _hashes(f"lemma {lemmas[target.word]}" for target in targets),
        _hashes(f"family {lemmas[target.word][:_FAMILY_LETTERS]}" for target in targets),
    )


def _hashes(texts: Iterable[str]) -> Rows:
    return np.frombuffer(b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts), "<i8")
