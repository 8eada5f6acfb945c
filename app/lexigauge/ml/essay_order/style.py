"""Counts that describe an essay in any language: four that a teacher reads, and rates that a model reads."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lexigauge.kit.frequency import form_frequencies, frequency_list_of, zipf
from lexigauge.kit.words import split_sentences, split_words
from lexigauge.ml.essay_order.corpus import Floats, tidy

_LONGEST_WORD = 60
_VARIETY_WINDOW = 50
_RARE_BELOW_ZIPF = 4.5
_ZIPF_BANDS = (0.1, 3, 3.5, 4, 4.5, 5, 5.5, 6, 9)
_PUNCTUATION = ',!?;:("'


class Profile(NamedTuple):
    """An essay in plain terms."""

    length: int
    """In words."""
    word_variety: float
    """The share of distinct words in each run of 50, so that length does not count (Covington and McFall 2010)."""
    word_rarity: float | None
    """The share of listed words used under 32 times in a million; None without a frequency list."""
    sentence_length: float


class _Spelling(NamedTuple):
    zipf: float
    unlisted: bool
    lacks_accent: bool
    stray_accent: bool
    english: bool
    accented: bool


def words_of(text: str, language: str) -> list[str]:
    return [word.text for word in split_words(tidy(text), language)]


def profile(text: str, language: str) -> Profile:
    words = words_of(text, language)
    listed = [frequency for word in _ordinary(words) if (frequency := _zipf(word, language))]
    return Profile(
        length=len(words),
        word_variety=_variety([word.lower() for word in words]),
        word_rarity=sum(frequency < _RARE_BELOW_ZIPF for frequency in listed) / len(listed) if listed else None,
        sentence_length=len(words) / max(len(split_sentences(tidy(text))), 1),
    )


def looks_foreign(text: str, language: str) -> bool:
    """Whether most words are English, or unknown to the language's frequency list. A close relative passes."""
    spellings = [_spelling(word, language) for word in _ordinary(words_of(text, language))]
    foreign = sum(spelling.unlisted or spelling.english for spelling in spellings)
    return frequency_list_of(language) is not None and foreign > len(spellings) / 2


def style_rates(text: str, language: str) -> Floats:
    """Length, variety, sentences, frequency bands, spelling and punctuation. Roots steady the rare events."""
    text = tidy(text)
    written = words_of(text, language) or [text]
    words = [word.lower() for word in written]
    ordinary = _ordinary(written) or _ordinary(words) or ["0"]
    count = len(words)
    sentences = np.log([len(sentence.text) for sentence in split_sentences(text)] or [1])
    spellings = np.array([_spelling(word, language) for word in ordinary], dtype=np.float64)
    zipfs = np.array([_zipf(word, language) for word in sorted(set(ordinary))])
    return np.array(
        [
            *np.log([count, min(count, 250), len(set(words)), count / len(sentences)]),
            _variety(words),
            len(set(zip(words, words[1:], strict=False))) / count,  # noqa: RUF007
            np.median(sentences),
            sentences.std(),
            np.mean([len(word) for word in words]),
            zipfs.sum() / max(np.count_nonzero(zipfs), 1),
            1 - len(ordinary) / count,
            *np.sqrt(np.histogram(zipfs, _ZIPF_BANDS)[0] / len(zipfs)),
            *np.sqrt(spellings[:, 1:].mean(axis=0)),
            *np.sqrt([text.count(mark) / count for mark in _PUNCTUATION]),
        ]
    )


def _ordinary(words: Sequence[str]) -> list[str]:
    """Without numbers and capitalised words, since names are neither rare vocabulary nor misspellings."""
    return [word[:_LONGEST_WORD] for word in words if word == word.lower() and not word[:1].isdigit()]


def _variety(words: Sequence[str]) -> float:
    size = min(_VARIETY_WINDOW, len(words))
    window = Counter(words[:size])
    distinct = [len(window)]
    for leaving, entering in zip(words, words[size:], strict=False):
        window[entering] += 1
        window[leaving] -= 1
        if not window[leaving]:
            del window[leaving]
        distinct.append(len(window))
    return sum(distinct) / len(distinct) / max(size, 1)


@lru_cache(maxsize=100_000)
def _zipf(word: str, language: str) -> float:
    return zipf(word, language)


@lru_cache(maxsize=100_000)
def _spelling(word: str, language: str) -> _Spelling:
    frequency, bare = _zipf(word, language), _without_accents(word)
    accented = bare != word
    return _Spelling(
        zipf=frequency,
        unlisted=frequency == 0,
        lacks_accent=not accented and _accented_zipfs(frequency_list_of(language)).get(word, 0.0) > frequency,
        stray_accent=accented and _zipf(bare, language) > frequency + 0.5,
        english=_zipf(word, "en") > frequency + 1,
        accented=accented,
    )


def _without_accents(word: str) -> str:
    letters = (letter for letter in unicodedata.normalize("NFD", word) if not "\u0300" <= letter <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


@lru_cache(maxsize=8)
def _accented_zipfs(language: str | None) -> dict[str, float]:
    """For each bare spelling, how common its commonest accented word is: "tambien" finds "también"."""
    zipfs: dict[str, float] = {}
    for form, frequency in form_frequencies(language).items() if language else ():
        if frequency < 2e-7:
            break
        if not form.isascii() and (bare := _without_accents(form)) != form:
            zipfs.setdefault(bare, float(np.log10(frequency)) + 9)
    return zipfs
