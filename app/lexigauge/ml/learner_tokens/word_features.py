"""What frequency lists say about a word, its lemma and its family. Needs no torch."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice

import numpy as np

from lexigauge.kit.frequency import form_frequencies, word_features
from lexigauge.kit.lemmas import lemma, word_ranks
from lexigauge.ml.learner_tokens.answers import Floats

_FORMS_COUNTED = 60_000
_STEM_SHARES = (0.8, 0.6)
_SHORTEST_STEM = 4
_REACH = 1.5


def frequency_features(words: Sequence[str], language: str) -> Floats:
    """A row per word: a constant, how common its lemma is, and then features of about unit spread."""
    distinct, row = np.unique(np.array(words, dtype=object), return_inverse=True)
    forms = distinct.tolist()
    lemmas = [lemma(form, language) for form in forms]
    family = [[_family_frequency(word, share, language) for share in _STEM_SHARES] for word in lemmas]
    others = np.column_stack([word_features(forms, language), word_features(lemmas, language), family])
    # Tests seldom ask about "the". Only commonness, whose sign is known, may carry a prediction that far.
    columns = np.ones(len(forms)), np.log(2000 / word_ranks(forms, language)), others.clip(-_REACH, _REACH)
    return np.column_stack(columns).astype(np.float32)[row]


def _family_frequency(word: str, share: float, language: str) -> float:
    """A rare word is easier if common ones begin like it: "biographical" leans on "biography"."""
    forms, totals = _alphabetical(language)
    stem = word[: max(_SHORTEST_STEM, round(len(word) * share))]
    frequency = totals[bisect_left(forms, stem + "\U0010ffff")] - totals[bisect_left(forms, stem)]
    return math.log10(frequency * 1e9 + 10) - 5 if forms else 0.0


@lru_cache(maxsize=8)
def _alphabetical(language: str) -> tuple[list[str], list[float]]:
    listed = sorted(islice(form_frequencies(language).items(), _FORMS_COUNTED))
    return [form for form, _ in listed], list(accumulate((frequency for _, frequency in listed), initial=0.0))
