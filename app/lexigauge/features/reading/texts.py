"""A text as the words to predict. Names, numbers and addresses count as known, as is usual in coverage studies."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from lexigauge.kit.errors import InvalidInputError, TooLargeError
from lexigauge.kit.frequency import frequency_list_of
from lexigauge.kit.lemmas import lemma, lemma_rank
from lexigauge.kit.words import Span, split_sentences, split_words
from lexigauge.ml.learner_tokens.answers import Target

MAX_WORDS = 25_000

_CONTEXT_WORDS = 60
_LONGEST_WORD = 100
_WIDEST_GAP = 40
_EVERYDAY_RANK = 3000
_ADDRESS = regex.compile(r"(?:https?://|www\.)\S++|(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.]++")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "herr", "herrn", "frau", "sr", "sra", "mme"})
_OPENS_A_CLAUSE = regex.compile(r"""["“„«‘¿¡:(\[•\n]|\s'""")


class Occurrence(NamedTuple):
    span: Span
    """In the whole text."""
    target: Target
    """In its sentence."""


@dataclass(frozen=True)
class Text:
    words: int
    """All running words, of which `occurrences` are those to predict."""
    names: int
    numbers: int
    occurrences: list[Occurrence]


def read_text(text: str, language: str, known_words: Sequence[str] = (), place: str = "text") -> Text:
    words = _running_words(text, language)
    if not words:
        raise InvalidInputError(f"{place}: it holds no words")
    if len(words) > MAX_WORDS:
        raise TooLargeError(f"{place}: it has more than the limit of {MAX_WORDS:,} words; send it in parts")
    passages = list(_passages(text, words))
    names = _names(text, passages, language)
    known = {lemma(word.text, language) for given in known_words for word in split_words(given, language)}
    occurrences, name_count, number_count = [], 0, 0
    for context, members in passages:
        for word in members:
            if _ADDRESS.match(word.text) or _bare(word) in names:
                name_count += 1
            elif any(letter.isdigit() for letter in word.text):
                number_count += 1
            elif not (known and lemma(word.text, language) in known):
                start, end = word.start - context.start, min(word.end, word.start + _LONGEST_WORD) - context.start
                occurrences.append(Occurrence(word, Target(context.text[start:end], context.text, start, end)))
    return Text(len(words), name_count, number_count, occurrences)


def fewest_words(text: str) -> int:
    """A quick count that errs low."""
    return sum(piece[0].isalnum() for piece in text.split())


def _running_words(text: str, language: str) -> list[Span]:
    addresses = [Span(match[0], *match.span()) for match in _ADDRESS.finditer(text)]
    blanked = _ADDRESS.sub(lambda match: " " * len(match[0]), text)
    return sorted(split_words(blanked, language, MAX_WORDS + 1) + addresses, key=lambda word: word.start)


def _passages(text: str, words: list[Span]) -> Iterator[tuple[Span, list[Span]]]:
    """Sentences with their words. One that an encoder could not read whole, such as a long list, comes in parts."""
    sentences = split_sentences(text)
    starts = [sentence.start for sentence in sentences]
    groups: list[tuple[Span, list[Span]]] = []
    for word in words:
        sentence = sentences[bisect_right(starts, word.start) - 1]
        if not groups or groups[-1][0] is not sentence or _is_full(groups[-1][1], word):
            groups.append((sentence, []))
        groups[-1][1].append(word)
    for sentence, members in groups:
        # Keep the punctuation around the words, but no part of a neighbouring word.
        first, last = members[0].start, min(members[-1].end, members[-1].start + _LONGEST_WORD)
        start = sentence.start if first - sentence.start <= 2 else first
        end = sentence.end if 0 <= sentence.end - last <= 3 else last
        yield Span(text[start:end], start, end), members


def _is_full(members: list[Span], following: Span) -> bool:
    last = members[-1]
    return len(members) >= _CONTEXT_WORDS or len(last.text) > _LONGEST_WORD or following.start - last.end > _WIDEST_GAP


def _names(text: str, passages: list[tuple[Span, list[Span]]], language: str) -> set[str]:
    """Capitalised forms that are no word of the language, follow a title, or are rare and capitalised mid-sentence."""
    code = frequency_list_of(language)
    in_small_letters = {_bare(word) for _, members in passages for word in members if word.text.islower()}
    names = set()
    for _, members in passages:
        is_heading = not any(word.text.islower() and len(word.text) > 3 for word in members) and len(members) > 4
        for before, word in zip([None, *members], members, strict=False):
            if not word.text[0].isupper() or _bare(word).lower() in in_small_letters:
                continue
            if before and before.text.lower() in _TITLES and before.text[0].isupper():
                names.add(_bare(word))
            elif code != "de":  # German capitalises every noun
                stands_out = before and not _OPENS_A_CLAUSE.search(text, before.end, word.start)
                if _is_name(word, language, stands_out=bool(stands_out) and not is_heading and not word.text.isupper()):
                    names.add(_bare(word))
    return names


def _is_name(word: Span, language: str, *, stands_out: bool) -> bool:
    rank = lemma_rank(word.text, language)
    if rank is None:
        is_contraction = any(mark in _bare(word) for mark in "'’") and not _bare(word).istitle()
        return not is_contraction and (stands_out or frequency_list_of(language) is not None)
    return stands_out and rank > _EVERYDAY_RANK


def _bare(word: Span) -> str:
    return word.text.removesuffix("'s").removesuffix("’s")
