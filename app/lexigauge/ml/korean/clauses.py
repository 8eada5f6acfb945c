"""Giving a clause another ending, and a student's remark (…겠군) that of a plain claim."""

from lexigauge.ml.korean.morphemes import Morpheme, analyse, join

_REMARKS = {"군", "군요", "구나", "는군", "는구나", "네", "네요", "어", "지", "로군"}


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
