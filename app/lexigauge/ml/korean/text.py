"""One canonical form for Korean text however it was typed, with offsets into the text as given.

A line break from a PDF may stand for a space or for nothing, and no rule tells which. So all spacing is dropped
and Kiwi writes it again: texts that differ only in spacing become identical.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.korean.morphemes import kiwi

MAX_SENTENCE_LETTERS = 200
_MIN_HANGUL_SHARE = 0.2

_LETTER = re.compile(r"[\u1100-\u115f가-힣][\u1160-\u11ff]*|[A-Za-z][\u0300-\u036f]*|.", re.DOTALL)
_HANGUL = re.compile("[가-힣]")
_SAME_LETTER = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("。․‧ㆍ‘’“”", ".···''\"\"")
_OPTION_NUMBER = re.compile(r"^\W*?(?:[①-⑩❶-❿➀-➉⑴-⑽](?![은는과와의에을를]\s)[.)]?|\(?[1-9]\)|[1-9]\.(?!\d))")
_SENTENCE_END = re.compile(r"(?<=[가-힣)\]'\"」』>])[.?!]+")
_QUOTATION_GOES_ON = re.compile(r"이?라[고는며면]|처럼|[고는와과를을]|하[고며는였]|했|[이가]?,|등")


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    """`start` and `end` count code points of the text as the caller gave it."""


def is_korean(text: str) -> bool:
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFC", text)))
    return len(_HANGUL.findall(letters)) >= max(1, _MIN_HANGUL_SHARE * len(letters))


def require_korean(text: str, place: str) -> None:
    if not is_korean(text):
        fault = "is not Korean (too few of its letters are Hangul)" if squeeze(text) else "is empty"
        raise InvalidInputError(f"{place} {fault}; give Korean text")


def squeeze(text: str) -> str:
    """Composed letters, without invisible characters, and with spaces only between Latin words or numbers."""
    return "".join(letter for letter, _, _ in _letters(text))


def squeeze_with_offsets(text: str) -> tuple[str, list[int], list[int]]:
    """The squeezed text, and where in `text` each of its letters starts and ends."""
    letters = list(_letters(text))
    return "".join(each[0] for each in letters), [each[1] for each in letters], [each[2] for each in letters]


def canonical(text: str) -> str:
    return _respace(squeeze(text))


def without_option_number(statement: str) -> str:
    """Drop a leading ①, (1) or 1. ; the rest is squeezed."""
    return squeeze(_OPTION_NUMBER.sub("", unicodedata.normalize("NFC", statement).translate(_SAME_LETTER)))


def split_sentences(text: str) -> list[Sentence]:
    squeezed, starts, ends = squeeze_with_offsets(text)
    cuts = sorted({0, *_sentence_ends(squeezed), len(squeezed)})
    return [
        Sentence(_respace(squeezed[start:end]), starts[start], ends[end - 1])
        for first, last in pairwise(cuts)
        for start, end in _within_limit(squeezed, first, last)
    ]


def _letters(text: str) -> Iterator[tuple[str, int, int]]:
    previous, spaced = "", False
    for match in _LETTER.finditer(text):
        for letter in unicodedata.normalize("NFC", match[0]).translate(_SAME_LETTER):
            if letter.isspace():
                spaced = True
            elif not unicodedata.category(letter).startswith("C"):
                if spaced and previous.isalnum() and letter.isalnum() and (previous + letter).isascii():
                    yield " ", match.start(), match.start()
                yield letter, match.start(), match.end()
                previous, spaced = letter, False


def _respace(squeezed: str) -> str:
    return str(kiwi().space(squeezed)).strip()


def _sentence_ends(squeezed: str) -> Iterator[int]:
    opened = dict.fromkeys("'\"", False)
    counted = 0
    for match in _SENTENCE_END.finditer(squeezed):
        end = match.end()
        for quote in opened:
            opened[quote] ^= bool(squeezed.count(quote, counted, end) % 2)
        counted = end
        # With the spaces gone, only the count so far tells a closing quote from the next sentence's opening one.
        while end < len(squeezed) and (opened.get(squeezed[end]) or squeezed[end] in ")]」』"):
            end += 1
        if end == match.end() or not _QUOTATION_GOES_ON.match(squeezed, end):
            yield end


def _within_limit(squeezed: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text without full stops (verse, notices) is cut where Kiwi hears a sentence end, or failing that by length."""
    cuts = [start, end]
    if end - start > MAX_SENTENCE_LETTERS:
        cuts[1:1] = [start + sentence.start for sentence in kiwi().split_into_sents(squeezed[start:end])[1:]]
    for first, last in pairwise(cuts):
        for at in range(first, last, MAX_SENTENCE_LETTERS):
            yield at, min(at + MAX_SENTENCE_LETTERS, last)
