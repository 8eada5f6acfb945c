"""Words and sentences with their offsets, in any language. Offsets count Unicode code points."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

import regex

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.frequency import listed_pieces

WORDS_PER_CALL = 5_000
_CHARACTERS_PER_CALL = 40_000

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_SPACELESS}]]"
# Inside a word: an apostrophe, a soft hyphen, a joiner or a Catalan middle dot; inside a number: its separators.
_JOINT = r"(?:['’\u00ad\u200c\u200d·]|(?<=\d)[.,:](?=\d))"
_WORD = regex.compile(
    rf"(?P<spaceless>[[{_SPACELESS}]&&[\p{{L}}\p{{M}}]]+)|(?=[\p{{L}}\p{{N}}]){_LETTER}+(?:{_JOINT}{_LETTER}+)*",
    regex.V1,
)
_WORD_LETTER = regex.compile(_LETTER, regex.V1)
_HANGUL = regex.compile(r"\p{Hangul}")
_CLOSERS = r"""["'”’»)\]」』]*+"""
_SENTENCE_BREAK = regex.compile(
    # A full stop after an initial or a title, or before a small letter, ends nothing.
    r"(?<![.!?…])(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|Dra|Prof|St|Sra?|Mme|vs|e\.g|i\.e)(?=\.))"
    rf"[.!?…؟।]++{_CLOSERS}(?=\s++\P{{Ll}})"
    rf"|[。！？]++{_CLOSERS}"
    r"|\n[^\S\n]*+\n"
)


class Span(NamedTuple):
    """A piece of a text: `text == whole[start:end]`."""

    text: str
    start: int
    end: int


class WordInSentence(Protocol):
    @property
    def word(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Word = TypeVar("Word", bound=WordInSentence)


def in_calls(words: Sequence[Word], most: int = WORDS_PER_CALL) -> Iterator[Sequence[Word]]:
    """A call to the worker stays short, so that other requests get their turn and none meets the time-out."""
    first, characters, sentences = 0, 0, set[str]()
    for index, word in enumerate(words):
        is_new = word.sentence not in sentences
        if index - first == most or (is_new and characters > _CHARACTERS_PER_CALL):
            yield words[first:index]
            first, characters, sentences, is_new = index, 0, set(), True
        sentences.add(word.sentence)
        characters += is_new * len(word.sentence)
    yield words[first:]


def pack_words(words: Iterable[WordInSentence]) -> dict[str, Any]:
    """As JSON for the worker, with each sentence once."""
    sentences: dict[str, int] = {}
    spans = [(sentences.setdefault(word.sentence, len(sentences)), word.start, word.end) for word in words]
    return {"sentences": list(sentences), "spans": spans}


def unpack_words(packed: dict[str, Any]) -> list[tuple[str, str, int, int]]:
    """Word, sentence, start and end."""
    sentences = packed["sentences"]
    return [(sentences[index][start:end], sentences[index], start, end) for index, start, end in packed["spans"]]


def split_words(text: str, language: str, most: int | None = None) -> list[Span]:
    """Words and numbers in order. Hyphens split; Chinese and Japanese are split by their frequency lists."""
    return list(islice(_words(text, language), most))


def _words(text: str, language: str) -> Iterator[Span]:
    for match in _WORD.finditer(text):
        start = match.start()
        for piece in listed_pieces(match[0], language) if match.lastgroup else (match[0],):
            yield Span(piece, start, start + len(piece))
            start += len(piece)


def split_sentences(text: str) -> list[Span]:
    """Sentences in order, without the space around them. A blank line ends one; a single line break does not."""
    sentences, start = [], 0
    for end in (*(match.end() for match in _SENTENCE_BREAK.finditer(text)), len(text)):
        piece = text[start:end].lstrip()
        if sentence := piece.rstrip():
            sentences.append(Span(sentence, end - len(piece), end - len(piece) + len(sentence)))
        start = end
    return sentences


def locate_word(word: str, sentence: str, start: int | None = None) -> Span:
    """Find a whole word or phrase, in any letter case: at `start` if given, else where it first fits best."""
    if not word.strip():
        raise InvalidInputError("the word is empty; give a word that stands in the sentence")
    found = list(_occurrences(word.strip(), sentence))
    if not found:
        raise InvalidInputError(f'the word "{word}" is not in its sentence; give it as it is written there')
    if start is None:
        return min(found, key=lambda span: (_is_joined(span, sentence), span.text != word, span.start))
    for span in found:
        if span.start == start:
            return span
    raise InvalidInputError(
        f'the word "{word}" does not start at offset {start} of its sentence but at {found[0].start}; '
        "count characters from 0, or leave start out"
    )


def _occurrences(word: str, sentence: str) -> Iterator[Span]:
    folded = _fold(sentence)
    for spelling in dict.fromkeys(_fold(unicodedata.normalize(form, word)) for form in ("NFC", "NFD")):
        start = folded.find(spelling)
        while start >= 0:
            end = start + len(spelling)
            # Korean writes particles and endings onto the word.
            if _is_boundary(sentence, start) and (_is_boundary(sentence, end) or _HANGUL.match(sentence, end)):
                yield Span(sentence[start:end], start, end)
            start = folded.find(spelling, start + 1)


def _fold(text: str) -> str:
    """Lower case that keeps every offset: dotted İ is the one letter that `lower` makes longer."""
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("ı", "i").replace("’", "'").replace("\u00a0", " ")


def _is_boundary(text: str, offset: int) -> bool:
    return offset == 0 or not (_WORD_LETTER.match(text, offset - 1) and _WORD_LETTER.match(text, offset))


def _is_joined(span: Span, sentence: str) -> bool:
    """Whether this is only a part of something like "can't" or "well-known"."""
    before, after = sentence[max(span.start - 2, 0) : span.start], sentence[span.end : span.end + 2]
    return any(len(pair) == 2 and pair[0] in "'’-" and pair[1].isalpha() for pair in (before[::-1], after))
