import unicodedata

import pytest

from tests.support.korean import PASSAGE, STATEMENTS

TRUE_WANTED, FALSE_WANTED = "윗글의 내용과 일치하는 것은?", "윗글의 내용으로 적절하지 않은 것은?"


def score(api, expect=None, **fields):
    return api.post("/v1/passages/score", {"passage": PASSAGE, "statements": STATEMENTS, **fields}, expect)


def probabilities(result):
    return [statement["probability"] for statement in result["statements"]]


@pytest.mark.pretrained
def test_the_default_model_answers_with_no_training_and_checks_a_key(api):
    result = score(api, question=TRUE_WANTED, key=1)
    assert [statement["verdict"] for statement in result["statements"]] == [False, True, False]
    assert (result["answer"], result["disagreements"]) == (1, [])
    assert all(figure["low"] < figure["value"] < figure["high"] for figure in result["accuracy"]["figures"])
    assert result["accuracy"]["figures"]
    assert [each["statement"] for each in score(api, question=TRUE_WANTED, key=0)["disagreements"]] == [0, 1]
    assert [each["statement"] for each in score(api, key=[False, True, True])["disagreements"]] == [2]


def test_the_stem_or_the_caller_says_which_option_is_the_answer(tiny_api):
    plain = score(tiny_api)
    truest, falsest = (probabilities(plain).index(pick(probabilities(plain))) for pick in (max, min))
    assert truest != falsest
    assert plain["answer"] is None
    assert plain["accuracy"]["figures"] == []
    assert score(tiny_api, question=TRUE_WANTED)["answer"] == truest
    assert score(tiny_api, question=FALSE_WANTED)["answer"] == falsest
    assert score(tiny_api, question=FALSE_WANTED, wanted=True)["answer"] == truest
    assert score(tiny_api, wanted=False)["answer"] == falsest

    for question, reason in [
        ("㉠의 문맥적 의미로 옳은 것은?", "meaning of a word"),
        ("윗글의 전개 방식으로 옳은 것은?", "structure"),
        ("<보기>를 참고할 때 옳은 것은?", "<보기>"),
        ("수달은 언제 움직이는가?", "ending"),
    ]:
        result = score(tiny_api, question=question, key=0)
        assert (result["answer"], result["disagreements"]) == (None, None)
        assert reason in result["reason"]
    assert "gap" in score(tiny_api, question="문장이 들어갈 곳은?", statements=["㉠", "②"])["reason"]
    assert "㉡" in score(tiny_api, question="㉡에 대한 설명으로 옳은 것은?")["warnings"][0]


def test_a_box_is_read_from_its_field_or_from_the_question(tiny_api):
    stem, box = "<보기>를 참고할 때 옳은 것은?", "<보기> 철수는 낮에 수달을 보았다."
    apart, together = score(tiny_api, question=stem, box=box), score(tiny_api, question=f"{stem}\n{box}")
    assert apart["answer"] == together["answer"] is not None
    assert probabilities(apart) == probabilities(together) != probabilities(score(tiny_api))
    assert together["statements"][0]["box_evidence"] == [
        {"text": box, "start": len(stem) + 1, "end": len(stem + box) + 1}
    ]


def test_messy_and_long_text_gives_the_clean_result_with_its_own_offsets(tiny_api):
    clean = score(tiny_api, question=TRUE_WANTED)
    passage = unicodedata.normalize(
        "NFD", PASSAGE.replace(". ", ".").replace("맑아", "맑\r\n아").replace("밤에 ", "밤에\n")
    )
    numbered = [
        unicodedata.normalize("NFD", f"{number} {text}") for number, text in zip("①②③", STATEMENTS, strict=True)
    ]
    messy = score(tiny_api, passage=passage, statements=numbered, question=TRUE_WANTED)
    assert (probabilities(messy), messy["answer"]) == (probabilities(clean), clean["answer"])
    assert all(passage[e["start"] : e["end"]] == e["text"] for each in messy["statements"] for e in each["evidence"])

    long = "옛 절의 탑은 화강암을 깎아 쌓은 것이다. " * 430 + PASSAGE
    evidence = score(tiny_api, passage=long)["statements"][2]["evidence"][0]
    assert evidence["text"] == "산책로의 밝은 조명은 야생 동물에게 위험하다."
    assert evidence["end"] == len(long) > 10_000


def test_bad_input_is_named_before_the_worker_is_asked(api):
    api.stop_worker()
    for fields, message in [
        ({"passage": " "}, "passage is empty"),
        ({"passage": "Otters swim at night."}, "passage is not Korean"),
        ({"passage": "가" * 20_001}, "20,000"),
        ({"statements": []}, "statements"),
        ({"statements": ["수달이 있다.", "②"]}, "statements.1 is empty"),
        ({"statements": ["Otters swim."]}, "statements.0 is not Korean"),
        ({"question": "Which is true?"}, "question is not Korean"),
        ({"key": 3}, "from 0 to 2"),
        ({"key": [True]}, "one for each"),
    ]:
        assert message in score(api, 422, **fields)["detail"]
    assert "worker" in score(api, 503)["detail"]
