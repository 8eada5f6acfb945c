"""Cutting a text into plain and marked pieces. The templates escape each piece, so no markup is built here."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.words import locate_word


class Piece(NamedTuple):
    text: str
    marks: list[Any]
    """What is to be said of it; empty for plain text."""


def cut(text: str, spans: Iterable[tuple[int, int, Any]]) -> list[Piece]:
    """Each span is (start, end, mark). Spans that overlap become one piece."""
    pieces: list[Piece] = []
    done = 0
    for start, end, mark in sorted(spans, key=lambda span: span[:2]):
        if start < done:
            pieces[-1] = Piece(pieces[-1].text + text[done:end], [*pieces[-1].marks, mark])
        else:
            pieces += [Piece(text[done:start], []), Piece(text[start:end], [mark])]
        done = max(done, end)
    return [*pieces, Piece(text[done:], [])]


def word_in_sentence(word: str | None, sentence: str | None, start: int | None = None) -> list[Piece]:
    if not (word and sentence):
        return [Piece(word, [word]) if word else Piece(sentence or "", [])]
    try:
        span = locate_word(word, sentence, start)
    except InvalidInputError:
        return [Piece(word, [word]), Piece(f": {sentence}", [])]
    return cut(sentence, [(span.start, span.end, word)])
