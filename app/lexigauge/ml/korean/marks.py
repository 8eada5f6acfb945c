"""Spans that an exam marks in a passage (㉠, ⓐ, (ㄱ), [A]) and that its stems and options refer to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexigauge.ml.korean.morphemes import analyse, with_noun

MARK = re.compile(r"[㉠-㉭㉮-㉻ⓐ-ⓩⒶ-Ⓩ]|\( ?[ㄱ-ㅎa-e] ?\)|\[ ?[A-Z가나다라마] ?\]")
_MARK_AND_SPAN = re.compile(rf"(?P<mark>{MARK.pattern}) ?(?:\( ?'?(?P<span>(?:[^()]|\([^()]*\))+?)'? ?\))?")
_RANGE = re.compile(rf"({MARK.pattern}) ?[~∼-] ?({MARK.pattern})")
_PHRASE_ENDS = ("JKS", "JKO", "JKC", "JKB", "JX", "VCP", "SF", "SP")
_MAX_PHRASE_MORPHEMES = 12
_MAX_NAME_LETTERS = 60


@dataclass(frozen=True)
class MarkedSpan:
    text: str
    sentences: range


def find_spans(sentences: Sequence[str]) -> dict[str, MarkedSpan]:
    """Plain text loses the underline: a span is the bracketed text after its mark, or else the phrase after it."""
    spans: dict[str, MarkedSpan] = {}
    for index, sentence in enumerate(sentences):
        for match in _MARK_AND_SPAN.finditer(sentence):
            mark, rest = _name(match["mark"]), sentence[match.end() :]
            if mark in spans:
                continue
            if mark.startswith("["):
                spans[mark] = MarkedSpan("", _block(sentences, index, match))
            else:
                spans[mark] = MarkedSpan(match["span"] or _phrase(without_marks(rest)), range(index, index + 1))
    return spans


def marks_in(text: str) -> list[str]:
    """The marks that the text names, with ranges such as ㉠~㉢ written out."""
    marks = [_name(mark) for mark in MARK.findall(text)]
    for first, last in _RANGE.findall(text):
        if len(first) == len(last) == 1:
            marks += [mark for mark in map(chr, range(ord(first), ord(last))) if MARK.fullmatch(mark)]
    return list(dict.fromkeys(marks))


def without_marks(text: str) -> str:
    return _MARK_AND_SPAN.sub(lambda match: " " + (match["span"] or ""), text).replace("  ", " ").strip()


def spell_out(statement: str, spans: dict[str, MarkedSpan]) -> str:
    """Replace each mark by the words that it stands for, which is all that a language model can read."""
    for match in reversed(list(_MARK_AND_SPAN.finditer(statement))):
        span = spans.get(_name(match["mark"]))
        name = (match["span"] or (span.text if span else "")).strip(" .")
        if 0 < len(name) <= _MAX_NAME_LETTERS:
            before = statement[: match.start()].rstrip()
            statement = f"{before} {with_noun(name, statement[match.end() :])}".strip()
    return statement


def _name(mark: str) -> str:
    return mark.replace(" ", "")


def _phrase(text: str) -> str:
    morphemes = analyse(text)[:_MAX_PHRASE_MORPHEMES]
    end = next((morpheme.start for morpheme in morphemes[1:] if morpheme.tag in _PHRASE_ENDS), None)
    return text[:end].strip(" '\"") if end else ""


def _block(sentences: Sequence[str], first: int, match: re.Match[str]) -> range:
    """[A] covers its brackets if it has them, or else the next few sentences."""
    if not sentences[first][match.end("mark") :].lstrip().startswith("("):
        return range(first, min(first + 6, len(sentences)))
    depth = 0
    for last in range(first, len(sentences)):
        depth += sentences[last].count("(") - sentences[last].count(")")
        if depth <= 0:
            break
    return range(first, last + 1)
