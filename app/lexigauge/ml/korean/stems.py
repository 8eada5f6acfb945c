"""Reading a question's stem: does it want the true option or the false one, and can statements settle it at all?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexigauge.ml.korean.text import squeeze, squeeze_with_offsets

MAX_STEM = 1000
"""Only so much of a stem's end is read."""
_SHORTEST_BOX = 8

_BOX_TITLE = r"[<〈⟨《\[(【]보기\d?[>〉⟩》\])】]"
# "What follows is a diary. Given the passage, …": the diary is a box under another name.
_OTHER_MATERIAL = r"^(?=.*(?:윗글|\([가나]\)|\[[A-Z]\])).*?다음은.{1,100}?(?:이다|입니다)\."
_NEEDS_BOX = re.compile(rf"{_BOX_TITLE}|^보기[를의에와는]|{_OTHER_MATERIAL}")
_ASIDE = re.compile(r"[\[(][\d.]+점[\])]|\(단,[^)]*\)")
_STEM_END = re.compile(rf"(\?|시오\.|세요\.)(?:{_ASIDE.pattern})*")
_REQUEST = re.compile(
    r"(?:것|내용|설명|진술|문장|반응|항목|선택지|사람|학생|견해|주장|사실|[가-힣]{1,2}?)(?:은|는|을|를)(?:하나만?|모두)?"
    r"(?:(?:고르|골라|찾|선택|무엇|어느것|어떤것|몇번)[가-힣]*)?[?.]*$"
)
_REPORTED = r"(?:[다라]고|[은는인]것으로)?"
# Each is read off the end of the stem, and may have another before it: 옳지 않다고 | 볼 수 없는.
_OPERATORS = [
    (re.compile(r"지[는도]?(?:않|못[하한]|아니[하한])[은는]?$"), True),
    (re.compile(rf"{_REPORTED}(?:볼|[가-힣]{{2}}할|할)수없[는]?$"), True),
    (re.compile(rf"{_REPORTED}(?:보|[가-힣]{{2}}하|하)기에?(?:어려운|어렵|힘든|힘들)$"), True),
    (re.compile(rf"{_REPORTED}(?:볼|[가-힣]{{2}}할|할)수있[는]?$"), False),
    (re.compile(r"(?:[은는인한]것)?[이가](?:아닌|아니)$"), True),
]
_FALSE_WORD = re.compile(
    r"(?:틀[린리]|다[른르]|그[른르]|거리가(?:가장)?[먼멀]|어긋[나난]|없|거짓|잘못(?:[가-힣]{2})?|틀리게..|"
    r"부적[절합당]|불일치|부정확|상반|모순|배치|위배|무관)[하한되된인은는]?$"
)
_TRUE_WORD = re.compile(
    r"(?:일치|적[절합당]|부합|타당|정확|해당|합당|언급|제시|확인|옳|맞|같|참|있|바[른르]|가까운|가깝|어울리|(?:바르|옳|맞|[절확]하)게..)"
    r"[하한되된인은는]?$"
)
_NOT_ABOUT_STATEMENTS = {
    "the meaning of a word": r"문맥[상적]|사전적의미|바[꿔꾸]어?[쓰쓸]"
    r"|(?:의미|뜻)(?:[가와이과](?:가장)?(?:가까|같|비슷|유사|다[른르])|로쓰)"
    r"|의(?:의미|뜻)(?:풀이)?으?로|(?:단어|어휘|낱말)의(?:의미|뜻|쓰임)|사용하여만든문장",
    "the structure or style of the passage": r"내용전개|논지전개"
    r"|(?:전개|서술|설명|표현|논증|구성|진술)상?의?(?:방식|방법|특징|전략)"
    r"|(?:글|문단|단락)의(?:구조|짜임|구성|흐름)|읽은방법|배열한|순서[대에]",
    "what fits a gap": r"들어갈|들어가기|빈칸",
    "the theme, purpose or tone": r"주제[로를는]|제목|표제|중심(?:생각|내용|화제)|요지"
    r"|쓴목적|심정|필자의태도|무엇에대한글",
    "a reason, an example or an objection": r"이유(?:로|를추론)|(?:사례|의예)(?:로|가아닌|는)|(?:비판|반론)으로|반박",
    "which question the passage answers": r"질문(?:은|으로|이아닌)",
    "a combination of options": r"짝지[어은]|고른것|묶[은인]것",
}
_DESCRIBES_WRITING = re.compile(
    r"(?:설명|제시|소개|서술|분석|비교|대조|대비|강조|전망|고찰|나열|열거|절충|규명)하고있다\.?$"
)

_TOPIC = re.compile(
    r"^(?:.*(?:에서|나타난|드러난|제시된|글의|\)의|때,|으로,) ?)?(.+?) ?(?:에 ?(?:대한|관한|대해|관해)|[을를] 이해)"
)
_WHOLE_TEXT_OR_SEVERAL = re.compile(r"(?:^|[윗위음이] ?)(?:글|지문|본문|내용)|\([가나다]\)|[\[<,~]")


@dataclass(frozen=True)
class Stem:
    wants: bool | None
    """Whether the true option is wanted; None if the ending does not say."""
    other_subject: str | None
    """What the question is about, if that is not the truth of its options."""
    needs_box: bool


def read_stem(stem: str, options: Sequence[str] = ()) -> Stem:
    text = _ASIDE.sub("", squeeze(stem)[-MAX_STEM:])
    # Quoted words belong to the passage: ‘표현 방식’에 대한 설명 is a question about statements.
    own_words = re.sub(r"'[^']*'|\"[^\"]*\"", "…", text)
    subject = next((name for name, pattern in _NOT_ABOUT_STATEMENTS.items() if re.search(pattern, own_words)), None)
    on_writing = sum(bool(_DESCRIBES_WRITING.search(squeeze(option))) for option in options)
    if subject is None and "대한설명" in text and on_writing >= max(3, len(options) - 1):
        subject = "the structure or style of the passage"
    return Stem(_wanted(text), subject, bool(_NEEDS_BOX.search(text)))


def topic_of(stem: str) -> str:
    """What a canonical stem asks about, which its options often leave unsaid: 허가에 대한 설명으로… -> 허가."""
    match = _TOPIC.search(stem[-100:])
    return "" if match is None or _WHOLE_TEXT_OR_SEVERAL.search(match[1]) else match[1]


def choose(probabilities: Sequence[float], wants: bool) -> int:
    """With one odd option among the rest, the likeliest is the truest or the falsest statement."""
    return (max if wants else min)(range(len(probabilities)), key=probabilities.__getitem__)


def keyed_truth(key: int | list[bool], wants: bool | None, count: int) -> list[bool] | None:
    """What a key says of each statement: nothing, if it names an option and it is unknown what was wanted."""
    if isinstance(key, list):
        return key
    return None if wants is None else [(index == key) == wants for index in range(count)]


def holds_box(passage: str) -> bool:
    return bool(re.search(_BOX_TITLE, squeeze(passage)))


def split_question(question: str) -> tuple[str, slice]:
    """The stem, and where a <보기> lies that was pasted after or before it; an empty slice if there is none."""
    text, starts, ends = squeeze_with_offsets(question)
    for end in _STEM_END.finditer(text, endpos=MAX_STEM):
        rest = text[end.end() :]
        if len(rest) >= _SHORTEST_BOX and (re.match(_BOX_TITLE, rest) or _wanted(text[: end.end(1)]) is not None):
            return question[: ends[end.end() - 1]], slice(starts[end.end()], len(question))
    last_stop = text.rfind("다.", 0, -2) + 2
    if last_stop >= _SHORTEST_BOX and re.match(rf"{_BOX_TITLE}(?![는를의에와가])", text):
        return question[starts[last_stop] :], slice(0, ends[last_stop - 1])
    return question, slice(0, 0)


def _wanted(text: str) -> bool | None:
    request = _REQUEST.search(text[-30:])
    if request is None:
        return None
    # The head noun may be any short word, so try each place where it could begin.
    end = len(text) - len(request[0])
    readings = (_read_modifier(text[max(0, at - 60) : at]) for at in (end, end + 1))
    return next((reading for reading in readings if reading is not None), None)


def _read_modifier(text: str) -> bool | None:
    wants, understood = True, False
    while found := next(((match, flips) for rule, flips in _OPERATORS if (match := rule.search(text))), None):
        text, wants, understood = text[: found[0].start()], wants ^ found[1], True
    if _FALSE_WORD.search(text):
        return not wants
    return wants if understood or _TRUE_WORD.search(text) else None
