import unicodedata

import pytest

from lexigauge.ml.korean.stems import read_stem, split_question

WANTS_TRUE = [
    "이 안내문과 일치하는 것은?",
    "발효에 관한 진술로 가장 적절한 것은?",
    "글쓴이의 생각에 부합하는 것은? [3점]",
    "기사의 내용으로 옳은 것을 고르시오.",
    "편지의 내용과 같은 것을 골라 보세요.",
    "행사에 대해 맞는 것을 고르십시오.",
    "이 글로 미루어 알 수 있는 것은 무엇인가?",
    "제도를 바르게 이해한 사람은?",
    "㉠에 관한 설명으로 알맞은 것은? (단, 마찰은 없다.)",
    "허가를 받지 않은 건물에 대한 설명으로 타당한 것은?",
    "‘표현 방식’에 관해 참인 진술은?",
    "실험에서 확인할 수 있는 내용은?",
    # Double negatives.
    "내용상 틀리지 않은 것은?",
    "본문과 어긋나지 않는 것은?",
    "옳지 않다고 볼 수 없는 것은?",
    "잘못된 것이 아닌 것은?",
    "본문과 다르지 않은 것을 고르시오.",
]
WANTS_FALSE = [
    "이 안내문과 일치하지 않는 것은?",
    "발효에 관한 진술로 적절하지 않은 것은?",
    "기사의 내용으로 옳지 않은 것을 고르시오.",
    "편지의 내용과 다른 것을 고르십시오.",
    "행사에 대해 틀린 것은?",
    "이 글로 미루어 알 수 없는 것은?",
    "글쓴이의 견해로 보기 힘든 것은?",
    "글쓴이의 주장과 거리가 먼 것은?",
    "제도를 잘못 이해한 학생은?",
    "갯벌의 기능이 아닌 것은?",
    "㉡에 관한 설명으로 부적절한 것은?",
    "본문에 언급되지 않은 것은?",
    "적절한 보관법에 대한 설명으로 알맞지 않은 것은?",
    "타당하다고 할 수 없는 진술은?",
    "설명으로 적절하지 못한 것은?",
    "본문과 일치하지않\n는 것은",
]
NOT_STATEMENTS = [
    ("밑줄 친 말의 문맥적 의미로 알맞은 것은?", "meaning"),
    ("ⓑ와 바꾸어 쓸 수 있는 말은?", "meaning"),
    ("이 글의 논지 전개 방식으로 옳은 것은?", "structure"),
    ("문장을 차례대로 배열한 것은?", "structure"),
    ("빈칸에 들어갈 말로 알맞은 것은?", "gap"),
    ("이 글의 제목으로 알맞은 것은?", "theme"),
    ("㉢의 사례로 알맞은 것은?", "example"),
    ("옳은 것만을 있는 대로 고른 것은?", "combination"),
]


@pytest.mark.parametrize(("stem", "wants"), [(s, True) for s in WANTS_TRUE] + [(s, False) for s in WANTS_FALSE])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_ending_says_which_option_is_wanted(stem, wants, form):
    reading = read_stem(unicodedata.normalize(form, stem))
    assert (reading.wants, reading.other_subject, reading.needs_box) == (wants, None, False)


@pytest.mark.parametrize(("stem", "subject"), NOT_STATEMENTS)
def test_other_questions_are_named(stem, subject):
    assert subject in read_stem(stem).other_subject


def test_options_that_describe_the_writing_make_a_structure_question():
    options = [f"개념을 {verb}하고 있다." for verb in ("설명", "비교", "분석", "소개")]
    assert "structure" in read_stem("이 글에 대한 설명으로 옳은 것은?", options).other_subject


@pytest.mark.parametrize("stem", ["물음에 답하시오.", "누가 편지를 썼는가?", "것은?"])
def test_an_unknown_ending_is_not_guessed(stem):
    assert read_stem(stem).wants is None


@pytest.mark.parametrize("title", ["<보기>", "〈보 기〉", "[보기]"])
def test_a_box_is_needed_when_named_and_found_when_pasted(title):
    stem = f"{title}를 참고할 때 옳은 것은?"
    assert read_stem(stem).needs_box
    assert split_question(stem + " [3점] (단, 세금은 전혀 없다.)")[1] == slice(0, 0)
    box = f"{title} 갑은 물건을 팔았다."
    for form in ("NFC", "NFD"):
        for parts, pasted in (
            ((stem, box), box),
            ((box, stem), box),
            ((stem, "은행은 돈을 빌려준다."), "은행은 돈을 빌려준다."),
        ):
            question = unicodedata.normalize(form, "\n".join(parts))
            found, place = split_question(question)
            assert [unicodedata.normalize("NFC", text) for text in (found, question[place])] == [stem, pasted]


def test_a_stem_that_introduces_other_material_needs_it():
    assert read_stem("다음은 어느 공원의 안내판이다. 윗글에 비추어 옳은 것은?").needs_box
    assert not read_stem("다음은 수달에 관한 글이다. 내용과 일치하는 것은?").needs_box
