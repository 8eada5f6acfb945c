"""Cutting a statement into its coordinate clauses: an idea that `korean_ideas` tries."""

from lexigauge.ml.korean.clauses import declarative
from lexigauge.ml.korean.morphemes import Morpheme, analyse

_COORDINATING = {"고", "며", "으며", "지만", "으나", "나", "는데", "ᆫ데", "은데"}
_MIN_CLAUSE_LETTERS = 10


def split_clauses(statement: str) -> list[str]:
    """Each clause as a sentence of its own, with the topic carried over; a simple statement gives itself."""
    morphemes = analyse(statement)
    clauses, start, topic = [], 0, ""
    for index, morpheme in enumerate(morphemes[1:-2], 1):
        if (
            _ends_clause(morphemes, index)
            and min(morpheme.start - start, len(statement) - morpheme.end) >= _MIN_CLAUSE_LETTERS
        ):
            own = _topic(statement, [each for each in morphemes[:index] if each.start >= start])
            clause = declarative(statement, morphemes[:index])[start:].lstrip(" ,")
            clauses.append(clause if own else f"{topic} {clause}".strip())
            start, topic = morpheme.end, own or topic
    if not clauses:
        return [statement]
    last = statement[start:].lstrip(" ,")
    has_topic = _topic(statement, [each for each in morphemes if each.start >= start])
    return [*clauses, last if has_topic else f"{topic} {last}".strip()]


def _ends_clause(morphemes: list[Morpheme], index: int) -> bool:
    ending, following = morphemes[index], morphemes[index + 1]
    joins = ending.tag == "EC" and ending.form in _COORDINATING
    return (
        joins and not following.tag.startswith(("VX", "J")) and morphemes[index - 1].tag.startswith(("V", "XS", "EP"))
    )


def _topic(text: str, morphemes: list[Morpheme]) -> str:
    marker = next((each for each in morphemes if each.tag == "JX" and each.form in ("은", "는")), None)
    return text[morphemes[0].start : marker.end].lstrip(" ,") if marker else ""
