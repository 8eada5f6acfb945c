"""How common a word is, from wordfreq (Speer 2022), with fallbacks that need no extra tokenizer."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

FEATURE_NAMES = ("frequency", "length", "unlisted")

# wordfreq splits these with MeCab or jieba, which are not installed; their lists are read directly.
_SPLIT_BY_LIST = frozenset({"ja", "ko", "zh"})
_LIST_OF_LANGUAGE = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil", "cmn": "zh", "yue": "zh"}
_LONGEST_PIECE = 8
_UNLISTED_LOG_FREQUENCY = -12.0


@lru_cache(maxsize=256)
def frequency_list_of(language: str) -> str | None:
    """The code of wordfreq's list for a language tag ("pt-BR" gives "pt"), or None where it has none."""
    import langcodes
    import wordfreq

    try:
        code = langcodes.Language.get(language).language or ""
    except ValueError:
        return None
    # Left to itself, wordfreq takes the "nearest" list, such as Spanish for Basque.
    code = _LIST_OF_LANGUAGE.get(code, code)
    return code if code in wordfreq.available_languages() else None


def form_frequencies(language: str) -> dict[str, float]:
    """Each listed form's share of running text, commonest first; empty where wordfreq lacks the language."""
    import wordfreq

    code = frequency_list_of(language)
    return wordfreq.get_frequency_dict(code) if code else {}


def zipf(word: str, language: str) -> float:
    """log10 of uses per billion words: 7 for "the", 3 for a rare word, 0 for an unlisted word or language."""
    import wordfreq

    code = frequency_list_of(language)
    if code is None:
        return 0.0
    if code not in _SPLIT_BY_LIST:
        return wordfreq.zipf_frequency(word.replace("\u00ad", ""), code)
    frequencies = form_frequencies(code)
    parts = unicodedata.normalize("NFKC", word).casefold().split()
    rarest = min((frequencies.get(piece, 0.0) for part in parts for piece in listed_pieces(part, code)), default=0.0)
    return round(math.log10(rarest) + 9, 2) if rarest else 0.0


def word_features(words: Sequence[str], language: str) -> NDArray[np.float32]:
    """A row of `FEATURE_NAMES` per word, each near the range -2 to 2. Without a list, only length varies."""
    listed = frequency_list_of(language) is not None

    def features(word: str) -> tuple[float, float, float]:
        frequency = zipf(word, language)
        length = (math.log(max(len(word), 1)) - math.log(6)) * 2
        return ((frequency - 4) / 1.5, length, frequency == 0) if listed else (0.0, length, 0.0)

    rows = {word: features(word) for word in set(words)}
    return np.array([rows[word] for word in words], dtype=np.float32).reshape(-1, len(FEATURE_NAMES))


def listed_pieces(run: str, language: str) -> list[str]:
    """The likeliest split of unspaced text into listed words (Viterbi over unigrams); whole if there is no list."""
    if frequency_list_of(language) not in _SPLIT_BY_LIST:
        return [run]
    frequencies = form_frequencies(language)
    best = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        choices = [(best[end - 1][0] + _UNLISTED_LOG_FREQUENCY, end - 1)]
        for start in range(max(end - _LONGEST_PIECE, 0), end):
            if frequency := frequencies.get(run[start:end]):
                choices.append((best[start][0] + math.log10(frequency), start))
        best.append(max(choices))
    pieces, end = [], len(run)
    while end:
        pieces.append(run[best[end][1] : end])
        end = best[end][1]
    return pieces[::-1]
