import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.korean.clauses import as_plain_claim
from lexigauge.ml.korean.marks import find_spans, marks_in, spell_out, without_marks
from lexigauge.ml.korean.text import require_korean, split_sentences, squeeze, without_option_number
from tests.support.korean import PASSAGE


def as_given(text):
    return [text[sentence.start : sentence.end] for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["원주율은 3.14에 가깝다.", "왜 그럴까?", "2024년에 밝혀졌다!"],
        ["그는 “비가 온다.”라고 말했다.", "‘우산’이 필요했다."],
        ["그가 말했다.", "“집에 가자.”", "모두 일어섰다."],
        ["U.S. 법원은 달랐다(1990).", "마침표 없는 끝"],
    ],
)
@pytest.mark.parametrize("between", ["", " ", "\r\n"])
def test_sentences_are_found_with_or_without_spaces(sentences, between):
    assert as_given(between.join(sentences)) == sentences


@given(st.sets(st.integers(0, len(PASSAGE) - 1)), st.sampled_from(["\n", "\r\n", "\u200b", " \n"]), st.booleans())
def test_line_breaks_anywhere_change_nothing_but_offsets(places, line_break, decomposed):
    broken = "".join(
        letter + line_break * (at in places and not letter.isascii()) if letter != " " or at not in places else "\n"
        for at, letter in enumerate(PASSAGE)
    )
    text = unicodedata.normalize("NFD", broken) if decomposed else broken
    assert [each.text for each in split_sentences(text)] == [each.text for each in split_sentences(PASSAGE)]
    assert list(map(squeeze, as_given(text))) == list(map(squeeze, as_given(PASSAGE)))


@given(st.text("가다나 .?!'()\n1a😀\u1100\u1161㉠", max_size=60))
def test_no_letter_is_lost(text):
    assert "".join(map(squeeze, as_given(text))).replace(" ", "") == squeeze(text).replace(" ", "")


@pytest.mark.parametrize("text", ["비가 온다 바람이 분다 " * 100, "가" * 1000])
def test_text_without_full_stops_is_cut_into_short_pieces(text):
    pieces = list(map(squeeze, as_given(text)))
    assert max(map(len, pieces)) <= 200
    assert "".join(pieces) == squeeze(text)


@pytest.mark.parametrize("number", ["①", "⑤ ", " (3) ", "2) ", "4. ", "❷"])
def test_option_numbers_are_dropped(number):
    assert without_option_number(number + "은행은 3곳이다.") == "은행은3곳이다."
    assert without_option_number(number + "3곳이 문을 닫았다.") == "3곳이문을닫았다."


def test_a_number_that_is_part_of_the_statement_stays():
    assert without_option_number("3.5%가 올랐다.") == "3.5%가올랐다."
    assert without_option_number("①은 크다.") == "①은크다."


@pytest.mark.parametrize(
    ("text", "fault"), [(" \u200b\n", "is empty"), ("Otters swim.", "not Korean"), ("水獺", "not Korean")]
)
def test_other_text_is_refused(text, fault):
    with pytest.raises(InvalidInputError, match=f"passage.*{fault}"):
        require_korean(text, "passage")


def test_marks_are_spelled_out_with_the_right_particle():
    sentences = ["이를 ㉠(생태 통로)라 한다.", "㉡ 밝은 조명은 위험하다.", "[A](수달이 왔다.", "물이 맑다.)", "끝났다."]
    spans = find_spans(sentences)
    assert spell_out("㉠은 ㉡를 막는다.", spans) == "생태 통로는 밝은 조명을 막는다."
    assert spans["[A]"].sentences == range(2, 4)
    assert without_marks(sentences[0]) == "이를 생태 통로라 한다."
    assert marks_in("㉠~㉢과 [A]") == ["㉠", "㉢", "[A]", "㉡"]


def test_a_students_remark_becomes_a_plain_claim():
    assert as_plain_claim("압력이 높아지겠군.") == "압력이 높아진다."
    assert as_plain_claim("압력이 높다") == "압력이 높다."
