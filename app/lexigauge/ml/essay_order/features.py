"""What the `score` recipe sees of an essay: blocks of numbers that each know something the others do not."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from sklearn.feature_extraction.text import HashingVectorizer

from lexigauge.kit.frequency import form_frequencies
from lexigauge.ml.essay_order.corpus import Rows, tidy
from lexigauge.ml.essay_order.style import style_rates

Blocks = dict[str, Any]
"""By name, a matrix with a row per essay: a NumPy array of measures, or a SciPy sparse array of counts."""

_BUCKETS = 2**16
# Where no spaces part the words, each character stands for one.
_TOKEN = regex.compile(r"[\p{P}\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]{1,30}")
_FUNCTION_WORD_FREQUENCY = 5e-4


def text_blocks(texts: Sequence[str], language: str) -> Blocks:
    """Everything but the encoder's states. N-grams are hashed, so a model's weights hold no words."""
    tokens = [_TOKEN.findall(tidy(text).lower()) for text in texts]
    frequencies = form_frequencies(language)

    def shape(word: str) -> str:
        # Function words and endings carry grammar and no topic: "la -to", "yo -ió" and "que -an" are agreement,
        # person and mood.
        return word if len(word) < 3 or frequencies.get(word, 0.0) > _FUNCTION_WORD_FREQUENCY else "-" + word[-2:]

    return {
        "style": np.array([style_rates(text, language) for text in texts], dtype=np.float32),
        "words": _hashed(tokens, lambda words: _runs(words, 2)),
        "shapes": _hashed(tokens, lambda words: _runs([shape(word) for word in words], 3)),
        "letters": _hashed(tokens, lambda words: [run for word in words for run in _letter_runs(word)]),
    }


def with_states(states: Any, blocks: Blocks) -> Blocks:
    """All that a head reads: the encoder's states, and `text_blocks` of the same essays."""
    return {"states": states, **blocks}


def rows_of(blocks: Blocks, rows: Rows) -> Blocks:
    return {name: matrix[rows] for name, matrix in blocks.items()}


def _hashed(tokens: Sequence[list[str]], analyzer: Callable[[list[str]], list[str]]) -> Any:
    hasher = HashingVectorizer(
        analyzer=analyzer, n_features=_BUCKETS, norm=None, alternate_sign=False, dtype=np.float32
    )
    counts = hasher.transform(tokens)
    counts.data = 1 + np.log(counts.data)
    return counts


def _runs(words: list[str], longest: int) -> list[str]:
    return [" ".join(words[at : at + size]) for size in range(1, longest + 1) for at in range(len(words) - size + 1)]


@lru_cache(maxsize=20_000)
def _letter_runs(word: str) -> tuple[str, ...]:
    padded = f" {word} "
    return tuple(padded[at : at + size] for size in (2, 3, 4) for at in range(len(padded) - size + 1))
