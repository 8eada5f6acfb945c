"""Lemmas and their frequency ranks: wordfreq's forms, summed under simplemma's headwords (Barbaresi).

Rank 1 is the commonest lemma. Vocabulary sizes count these lemmas, so a change here changes every size.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lexigauge.kit.frequency import form_frequencies, frequency_list_of, zipf

RAREST_RANK = 60_000
"""The rank given to a word that no list has."""

_FORMS_COUNTED = 150_000
_DICTIONARY_OF_LIST = {"sh": "hbs", "fil": "tl"}
_CAPITALISES_NOUNS = frozenset({"de"})
_ENGLISH_SHORT_WORDS = "a ad ah as at ax be by do ex go he hi i if in it my no of oh ok on or ox so to tv up we"
# The dictionary lists these with a capital, yet they are vocabulary that a learner must learn.
_ENGLISH_NOT_NAMES = (
    "i tv east series mix democratic historic naval jeans civic corps fort chaos arctic mercury renaissance "
    "northeast southwest "
    "monday tuesday wednesday thursday friday saturday sunday "
    "january february april june july august september october november december"
)


@dataclass(frozen=True)
class _Ranking:
    lemmas: tuple[str, ...]
    rank_of: dict[str, int]
    zipfs: NDArray[np.float64]
    """Of each lemma, descending."""


def lemma(word: str, language: str) -> str:
    """The headword in lower case ("Went" gives "go"), without regard to context; the word itself if unlisted."""
    form = unicodedata.normalize("NFC", word).lower().replace("’", "'").replace("\u00ad", "")
    code = frequency_list_of(language)
    if code == "en":
        form = form.removesuffix("'s") or form
    return ((code and _headword(form, _dictionary(code))) or form).lower()


def ranked_lemmas(language: str) -> tuple[str, ...]:
    """Lemmas, commonest first, without names, numbers and misspellings; empty where wordfreq lacks the language."""
    return _ranking(frequency_list_of(language)).lemmas


def lemma_rank(word: str, language: str) -> int | None:
    """The rank of a lemma, or of an inflected form's lemma; None for what is not in `ranked_lemmas`."""
    rank_of = _ranking(frequency_list_of(language)).rank_of
    return rank_of.get(word.lower()) or rank_of.get(lemma(word, language))


def word_ranks(words: Sequence[str], language: str) -> NDArray[np.float64]:
    """A rank for any word or phrase: its lemma's, or that of a lemma as common as the form, whichever is lower.

    Where wordfreq lacks the language, length stands in for rarity.
    """
    ranking = _ranking(frequency_list_of(language))

    def rank(word: str) -> float:
        if not ranking.lemmas:
            return min(80.0 * max(len(word), 1) ** 2, RAREST_RANK)
        return min(ranking.rank_of.get(lemma(word, language), RAREST_RANK), form_rank(word, language))

    ranks = {word: rank(word) for word in set(words)}
    return np.array([ranks[word] for word in words], dtype=np.float64)


def form_rank(word: str, language: str) -> int:
    """The rank of a lemma that is as common as this form is by itself."""
    zipfs = _ranking(frequency_list_of(language)).zipfs
    commoner = len(zipfs) - int(np.searchsorted(zipfs[::-1], zipf(word, language), side="right"))
    return RAREST_RANK if commoner == len(zipfs) else min(commoner + 1, RAREST_RANK)


@lru_cache(maxsize=8)
def _dictionary(code: str) -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(_DICTIONARY_OF_LIST.get(code, code))
    except ValueError:  # simplemma lacks the language, so each form is its own lemma
        return {}


def _headword(form: str, dictionary: Mapping[str, str]) -> str | None:
    return dictionary.get(form) or dictionary.get(form.capitalize())


@lru_cache(maxsize=8)
def _ranking(code: str | None) -> _Ranking:
    totals = _lemma_frequencies(code) if code else {}
    lemmas = tuple(sorted(totals, key=lambda word: (-totals[word], word)))
    zipfs = np.log10([totals[word] for word in lemmas]) + 9
    return _Ranking(lemmas, {word: rank for rank, word in enumerate(lemmas, 1)}, zipfs)


def _lemma_frequencies(code: str) -> dict[str, float]:
    dictionary = _dictionary(code)
    totals: dict[str, float] = {}
    forms: Counter[str] = Counter()
    for form, frequency in islice(form_frequencies(code).items(), _FORMS_COUNTED):
        if headword := _headword(form, dictionary) if dictionary else form:
            totals[headword] = totals.get(headword, 0.0) + frequency
            forms[headword] += "'" not in form

    vocabulary: dict[str, float] = {}
    is_vocabulary = _is_english_vocabulary if code == "en" else _is_vocabulary
    for headword, total in totals.items():
        if is_vocabulary(headword.lower() if code in _CAPITALISES_NOUNS else headword, forms[headword], dictionary):
            vocabulary[headword.lower()] = vocabulary.get(headword.lower(), 0.0) + total
    return vocabulary


def _is_vocabulary(headword: str, forms: int, dictionary: Mapping[str, str]) -> bool:
    if headword != headword.lower() or not all(unicodedata.category(letter)[0] in "LM" for letter in headword):
        return False
    # Some names are listed in small letters too; unlike "bill" and "rose", they are never inflected.
    return forms > 1 or not dictionary.get(headword.capitalize(), "")[:1].isupper()


def _is_english_vocabulary(headword: str, forms: int, dictionary: Mapping[str, str]) -> bool:
    if f" {headword.lower()} " in f" {_ENGLISH_NOT_NAMES} ":
        return True
    if len(headword) < 3:
        return headword in _ENGLISH_SHORT_WORDS.split()
    has_vowel = not set(headword).isdisjoint("aeiouy")
    return headword.isascii() and has_vowel and _is_vocabulary(headword, forms, dictionary)
