"""The prior's two training sets: CompLex's rated words and WordNet senses with a CEFR level."""

import csv
from dataclasses import dataclass
from pathlib import Path

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.lemmas import lemma
from lexigauge.kit.words import Span, locate_word, split_words

LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")


@dataclass(frozen=True)
class RatedWord:
    word: str
    sentence: str
    start: int
    end: int
    headword: str
    """What the data is split by, and what senses are paired by."""
    rating: float
    """Complexity from 0 to 1, or a level from 0 (A1) to 5 (C2)."""


def read_complex(path: Path) -> list[RatedWord]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    spans = ((row, _find(row["token"], row["sentence"])) for row in rows)
    return [
        RatedWord(span.text, row["sentence"], span.start, span.end, lemma(span.text, "en"), float(row["complexity"]))
        for row, span in spans
        if span
    ]


def read_senses(path: Path) -> list[RatedWord]:
    """The senses whose example holds the word. A sense labelled with several levels gets their mean."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    senses = []
    for row in rows:
        if span := _find(row["word"], row["sentence"]):
            levels = [LEVELS.index(level) for level in row["cefr"].split("|")]
            level = sum(levels) / len(levels)
            senses.append(RatedWord(span.text, row["sentence"], span.start, span.end, row["word"].lower(), level))
    return senses


def _find(word: str, sentence: str) -> Span | None:
    """The word as given, or else an inflected form of it."""
    try:
        return locate_word(word, sentence)
    except InvalidInputError:
        headwords = {word.lower(), lemma(word, "en")}
        return next((span for span in split_words(sentence, "en") if lemma(span.text, "en") in headwords), None)
