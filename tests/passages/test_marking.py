import pytest

from tests.support.korean import STATEMENTS

WHERE = {"bank": "reading", "learner": "mina", "item": "otters", "answered_at": "2025-03-02T09:00:00Z"}


def mark(api, expect=None, **fields):
    return api.post("/v1/passages/mark", {"statements": STATEMENTS, "key": 1, **fields}, expect)


def outcomes(result):
    return [each["outcome"] for each in result["marks"]]


def stored(api):
    return [(row["item"], row["outcome"], row["chosen"]) for row in api.get("/v1/banks/reading/responses")["items"]]


def test_choices_and_judgements_are_marked_against_the_key(api):
    assert [outcomes(mark(api, choice=choice)) for choice in (1, 0, None)] == [["right"], ["wrong"], ["dont_know"]]
    judgements = [True, True, None]
    assert outcomes(mark(api, judgements=judgements, key=[False, True, True])) == ["wrong", "right", "dont_know"]
    assert outcomes(mark(api, judgements=judgements, question="틀린 것은?")) == ["right", "wrong", "dont_know"]
    for fields in ({}, {"judgements": judgements}, {"choice": 3}, {"choice": 0, "judgements": judgements}):
        mark(api, 422, **fields)


@pytest.mark.storage
def test_marks_become_responses_once(api):
    api.post("/v1/banks", {"id": "reading", "language": "ko"})
    answer = {"judgements": [False, False, None], "wanted": True, "record": WHERE}
    assert [mark(api, **answer)["recorded"] for _ in range(2)] == [3, 0]
    assert sorted(stored(api)) == [
        ("otters-1", "right", None),
        ("otters-2", "wrong", None),
        ("otters-3", "dont_know", None),
    ]


def test_a_choice_is_stored_as_the_banks_own_option_and_must_share_its_key(api):
    api.post("/v1/banks", {"id": "reading", "language": "ko"})
    api.post("/v1/banks/reading/items", {"id": "otters", "options": STATEMENTS[::-1], "answer": STATEMENTS[1]})
    mark(api, 409, choice=0, key=0, record=WHERE)
    mark(api.as_role("teacher", teacher="kim"), 404, choice=0, record=WHERE)
    mark(api.as_role("tutor", banks=["english"]), 403, choice=0, record=WHERE)
    mark(api, choice=0, statements=["① " + STATEMENTS[0], *STATEMENTS[1:]], record=WHERE)
    assert stored(api) == [("otters", "wrong", STATEMENTS[0])]
