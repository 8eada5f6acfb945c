"""The KCQA paper's three negation rules (its Table 3), on morphemes.

-이다 -> -이 아니다, -ㄹ 수 있다 -> -ㄹ 수 없다, -한다 -> -하지 않는다. A sentence that is already negative is made
affirmative, since stacking a second negation would teach a model that length means falsehood.
"""

from lexigauge.ml.korean.morphemes import Morpheme, analyse, join, with_noun

Parts = list[tuple[str, str]]

_OPPOSITE = {"있": ("없", "VA"), "없": ("있", "VA"), "알": ("모르", "VV"), "모르": ("알", "VV")}
_PLAIN_ENDINGS = {"다", "ᆫ다", "는다"}
_POLITE_ENDINGS = {"ᆸ니다": "습니다", "습니다": "습니다", "어요": "어요", "예요": "어요", "에요": "어요"}
_NOT = [("지", "EC"), ("않", "VX")]
_NEGATIVE_FORMS = {"않", "못하", "아니하", "말", "아니", "없", "없이", "모르", "안", "못"}
_NEGATIVE_PREFIXES = {"비", "불", "부", "무", "미", "반"}


def is_negative(morpheme: Morpheme) -> bool:
    if morpheme.tag == "XPN":
        return morpheme.form in _NEGATIVE_PREFIXES
    return morpheme.form in _NEGATIVE_FORMS and morpheme.tag.startswith(("V", "MAG"))


def negate(sentence: str) -> str | None:
    """The sentence with its main predicate denied; None if it is no statement (a question, an order, a title)."""
    text = sentence.rstrip(" .")
    morphemes = analyse(text + ".")[:-1]
    if len(morphemes) < 2 or morphemes[-1].tag != "EF" or morphemes[-1].form not in {*_PLAIN_ENDINGS, *_POLITE_ENDINGS}:
        return None
    *stem, ending = morphemes
    tense: Parts = []
    while stem and stem[-1].tag == "EP" and stem[-1].form not in ("시", "으시"):
        tense.insert(0, _part(stem.pop()))
    denied = _deny(text, stem) if len(stem) > 1 else None
    if denied is None:
        return None
    prefix, parts = denied
    plain = "는다" if not tense and _acts(parts) else "다"
    polite = _POLITE_ENDINGS.get(ending.form)
    if polite == "어요" and not tense and parts[-1][1].startswith("VC"):
        polite = "에요"
    return prefix + join(*parts, *tense, (polite or plain, "EF")) + "."


def _deny(text: str, stem: list[Morpheme]) -> tuple[str, Parts] | None:
    """The text that stays as it is, and the morphemes that follow it, up to the tense."""
    last = stem[-1]
    if last.tag == "VCP":
        return with_noun(text[: stem[-2].end], "이 "), [("아니", "VCN")]
    if last.tag == "VCN":
        noun = stem[-3] if len(stem) > 2 and stem[-2].tag.startswith("J") else stem[-2]
        return text[: noun.end], [("이", "VCP")]
    if last.form in ("않", "못하", "아니하"):
        return _from_predicate(text, _before(stem, "지"), [])
    return _deny_idiom(text, stem) or _deny_plain_predicate(text, stem)


def _deny_idiom(text: str, stem: list[Morpheme]) -> tuple[str, Parts] | None:
    """Obligation and necessity, whose denial is a permission or a possibility."""
    forms = [morpheme.form for morpheme in stem]
    allowed = [("어도", "EC"), ("되", "VV")]
    if forms[-2:] in (["어야", "하"], ["어야", "되"]):
        return _from_predicate(text, stem[:-2], _NOT + allowed)
    if forms[-2:] == ["안", "되"] and (condition := _before(stem[:-1], "면", "으면", "어서", "어서는")):
        return _from_predicate(text, condition, allowed)
    if forms[-3:] == ["수", "밖에", "없"]:
        return _from_predicate(text, stem[:-4], [*_NOT, ("을", "ETM"), ("수", "NNB"), ("있", "VA")])
    return None


def _deny_plain_predicate(text: str, stem: list[Morpheme]) -> tuple[str, Parts] | None:
    last, before = stem[-1], stem[-2]
    if before.tag == "MAG" and before.form in ("안", "못"):
        return text[: before.start], [(last.form, "VV" if last.tag == "XSV" else last.tag)]
    if last.form == "모르" and _before(stem, "ᆯ지", "을지", "ᆯ지도", "을지도"):
        return None  # "…일지도 모른다" claims nothing that could be denied.
    is_aspect = last.form == "있" and before.tag == "EC"
    if last.form in _OPPOSITE and not is_aspect:
        return text[: last.start], [_OPPOSITE[last.form]]
    return _from_predicate(text, stem, _NOT)


def _before(stem: list[Morpheme], *endings: str) -> list[Morpheme]:
    """The morphemes before one of `endings`, if only particles stand between it and the last morpheme."""
    at = len(stem) - 2
    while at > 0 and stem[at].tag.startswith("J"):
        at -= 1
    return stem[:at] if stem[at].form in endings else []


def _from_predicate(text: str, stem: list[Morpheme], added: Parts) -> tuple[str, Parts] | None:
    at = len(stem) - 1
    # Contracted syllables (해지-, 만들어졌-) must be respelled together with the morphemes that share them.
    while at > 0 and (stem[at].tag in ("EP", "VCP") or stem[at].start < stem[at - 1].end):
        at -= 1
    if not stem or not stem[-1].tag.startswith(("V", "XSV", "XSA", "EP")):
        return None
    return text[: stem[at].start], [*map(_part, stem[at:]), *added]


def _acts(parts: Parts) -> bool:
    """Verbs take -는다 in the present and adjectives -다; 않- follows what it denies."""
    for form, tag in reversed(parts):
        if form in ("있", "싶") or tag.startswith(("VA", "XSA", "VC")):
            return False
        if form != "않" and tag.startswith(("V", "XSV")):
            return True
    return False


def _part(morpheme: Morpheme) -> tuple[str, str]:
    return morpheme.form, morpheme.tag
