"""A statement as plain claims: without a student's voice (…겠군), and cut into its coordinate clauses."""

from lexigauge.ml.korean.morphemes import Morpheme, analyse, join

_COORDINATING = {"고", "며", "으며", "지만", "으나", "나", "는데", "ᆫ데", "은데"}
_REMARKS = {"군", "군요", "구나", "는군", "는구나", "네", "네요", "어", "지", "로군"}
_MIN_CLAUSE_LETTERS = 10


def as_plain_claim(statement: str) -> str:
    """작아지겠군 -> 작아진다. Other statements only gain the full stop that they may lack."""
    text = statement.rstrip(" .")
    morphemes = analyse(text + ".")[:-1]
    if len(morphemes) > 2 and morphemes[-1].tag == "EF" and morphemes[-1].form in _REMARKS:
        return declarative(text, morphemes[: -2 if morphemes[-2].form == "겠" else -1])
    return text if text.endswith(("?", "!")) else text + "."


def declarative(text: str, morphemes: list[Morpheme]) -> str:
    """End `text` as a sentence after `morphemes`, the last of which is a predicate or its tense."""
    last = morphemes[-1]
    acts = last.tag.startswith(("VV", "XSV")) or (last.tag == "VX" and last.form not in ("있", "싶"))
    return respell(text, morphemes, ("는다" if acts and last.form != "있" else "다", "EF")) + "."


def respell(text: str, morphemes: list[Morpheme], *endings: tuple[str, str]) -> str:
    """`text` up to the last of `morphemes`, with new endings on its last word."""
    word_start = text.rfind(" ", 0, morphemes[-1].start + 1) + 1
    word = [(morpheme.form, morpheme.tag) for morpheme in morphemes if morpheme.start >= word_start]
    return text[:word_start] + join(*word, *endings)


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
