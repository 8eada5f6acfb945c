"""Harder false statements than a negation gives: swapped terms, antonyms and reversed causes."""

import random
from itertools import pairwise

from lexigauge.ml.korean.clauses import declarative, respell
from lexigauge.ml.korean.morphemes import Morpheme, analyse, join, with_noun

_NOUN_PAIRS = (
    "증가 감소", "상승 하락", "확대 축소", "강화 약화", "흡수 방출", "긍정 부정", "주관 객관", "직접 간접",
    "내부 외부", "촉진 억제", "허용 금지", "인정 거부", "성공 실패", "유리 불리", "최대 최소", "다수 소수",
    "수요 공급", "이전 이후", "포함 제외", "단순 복잡", "팽창 수축", "절대 상대", "능동 수동", "찬성 반대",
    "장기 단기", "비례 반비례", "원인 결과",
)  # fmt: skip
_PREDICATE_PAIRS = (
    "높/VA 낮/VA", "크/VA 작/VA", "많/VA 적/VA", "길/VA 짧/VA", "넓/VA 좁/VA", "빠르/VA 느리/VA", "쉽/VA-I 어렵/VA-I",
    "가깝/VA-I 멀/VA", "무겁/VA-I 가볍/VA-I", "좋/VA 나쁘/VA", "늘/VV 줄/VV", "늘리/VV 줄이/VV", "높이/VV 낮추/VV",
    "오르/VV 내리/VV", "늘어나/VV 줄어들/VV", "높아지/VV 낮아지/VV", "커지/VV 작아지/VV", "얻/VV 잃/VV",
)  # fmt: skip
_CAUSAL = ("므로", "으므로", "어서")


def distort(sentence: str, chance: random.Random) -> list[str]:
    """At most one statement of each kind. A swap can by chance stay true, so a few labels are wrong."""
    morphemes = analyse(sentence)
    made = (
        _swap_terms(sentence, morphemes, chance),
        _use_antonym(sentence, morphemes, chance),
        _reverse_cause(sentence, morphemes),
    )
    return [statement for statement in made if statement and statement != sentence]


def _swap_terms(text: str, morphemes: list[Morpheme], chance: random.Random) -> str | None:
    """Exchange two nouns that each head a phrase."""
    heads = [
        noun
        for noun, particle in pairwise(morphemes)
        if noun.tag in ("NNG", "NNP") and len(noun.form) > 1 and particle.tag in ("JKS", "JKO", "JKB", "JX")
    ]
    if len(heads) < 2:
        return None
    first, second = sorted(chance.sample(heads, 2), key=lambda noun: noun.start)
    middle, rest = text[first.end : second.start], text[second.end :]
    return text[: first.start] + with_noun(second.form, middle) + with_noun(first.form, rest)


def _use_antonym(text: str, morphemes: list[Morpheme], chance: random.Random) -> str | None:
    pairs = [[f"{noun}/NNG" for noun in pair.split()] for pair in _NOUN_PAIRS] + [p.split() for p in _PREDICATE_PAIRS]
    opposite = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    found = [each for each in morphemes if f"{each.form}/{each.tag}" in opposite]
    if not found:
        return None
    old = chance.choice(found)
    form, tag = opposite[f"{old.form}/{old.tag}"].split("/")
    if tag == "NNG":
        return text[: old.start] + with_noun(form, text[old.end :])
    end = (text + " ").index(" ", old.start)
    endings = [(each.form, each.tag) for each in morphemes[morphemes.index(old) + 1 :] if each.start < end]
    return text[: old.start] + join((form, tag), *endings) + text[end:]


def _reverse_cause(text: str, morphemes: list[Morpheme]) -> str | None:
    """A-므로 B -> B-므로 A."""
    at = next((at for at, each in enumerate(morphemes) if at and each.tag == "EC" and each.form in _CAUSAL), None)
    if at is None or len(morphemes) < at + 5 or morphemes[-2].tag != "EF":
        return None
    effect = respell(text, morphemes[:-2], ("으므로", "EC"))[morphemes[at].end :].lstrip(" ,")
    return f"{effect} {declarative(text, morphemes[:at])}"
