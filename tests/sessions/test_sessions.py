from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from lexigauge.db.tables.responses import responses
from lexigauge.features.common.context import Context
from lexigauge.features.sessions import answering, exposure, instruments
from lexigauge.features.sessions.answering import Submission, record_answers
from lexigauge.features.sessions.schemas import Answer
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError, DatabaseUnavailableError
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.server.app import create_app
from tests.support.client import Api
from tests.support.taking import OPTIONS, answer, choose, finish, make_bank, report, start


def stored(api):
    with api.database.read() as connection:
        return connection.execute(sa.select(responses).order_by(responses.c.answered_at)).all()


def submit(api, state, answers, **fields):
    """In one transaction of its own, as another API process would."""
    submissions = [Submission(api.key, state["id"], Answer(item=state["item"]["id"], **a), **fields) for a in answers]
    with api.database.write() as connection:
        return record_answers(connection, submissions, np.random.default_rng(0))


def forget_caches():
    instruments._instrument.cache_clear()
    exposure._counted.clear()


@pytest.mark.storage
def test_a_whole_test_ends_in_the_ability_that_the_report_gives(api):
    make_bank(api)
    for knows_below in (8, 22):
        state, asked = finish(api, start(api, max_items=10), knows_below)
        assert (state["item"], state["stop_reason"], state["answered"], state["provisional"]) == (
            None,
            "length",
            10,
            True,
        )
        assert len(set(asked)) == 10
        assert report(api)["ability"] == pytest.approx(state["ability"])
        missed = sorted(int(item[1:]) for item in asked if int(item[1:]) >= knows_below)
        assert [word["word"] for word in state["result"]["words_to_learn"]] == [f"word{n}" for n in missed]
        assert api.get(f"/v1/sessions/{state['id']}") == state


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"target_se": 0.8}, "precision"), ({"max_items": 99}, "bank_exhausted"), ({"cut_score": -1.5}, "decision")],
)
def test_it_says_why_it_stopped(api, options, reason):
    make_bank(api)
    state, _ = finish(api, start(api, **options), knows_below=22)
    assert state["stop_reason"] == reason
    assert (state["result"]["decision"] or {}).get("passed") == (True if reason == "decision" else None)


def test_options_are_shuffled_per_session_and_stored_in_the_items_own_order(api):
    make_bank(api, size=1)
    states = [start(api, f"learner {n}") for n in range(16)]
    assert len({state["item"]["options"].index("right") for state in states}) > 1
    for state in states:
        choose(api, state, "two")
    assert {(row.choice, row.outcome) for row in stored(api)} == {(OPTIONS.index("two"), Outcome.WRONG)}


@pytest.mark.storage
def test_an_answer_sent_again_is_stored_once_and_a_different_one_conflicts(api):
    make_bank(api)
    first = start(api, max_items=2)
    second = choose(api, first)
    assert choose(api, first) == second
    assert "answered differently" in choose(api, first, "one", expect=409)["detail"]
    answer(api, first, expect=409, choice=None)
    last = answer(api, second, choice=None)
    assert answer(api, second, choice=None) == choose(api, first) == last
    assert [row.outcome for row in stored(api)] == [Outcome.RIGHT, Outcome.DONT_KNOW]


@pytest.mark.storage
def test_answers_sent_at_once_to_several_processes_are_stored_once(api):
    make_bank(api)
    state = start(api)
    with ThreadPoolExecutor(6) as threads:
        for _ in range(5):
            sent = [{"correct": n % 2 == 0} for n in range(6)]
            results = list(threads.map(lambda one, state=state: submit(api, state, [one])[0], sent))
            accepted = [result for result in results if not isinstance(result, ConflictError)]
            assert accepted == accepted[:1] * 3
            state = accepted[0].model_dump()
    assert len(stored(api)) == state["answered"] == 5


def test_a_refusal_or_a_repeat_does_not_harm_the_rest_of_its_batch(api):
    make_bank(api)
    results = submit(api, start(api), [{"choice": 9}, {"correct": True}, {"correct": True}, {"correct": False}])
    assert "numbered 0 to 3" in str(results[0])
    assert results[1] == results[2]
    assert isinstance(results[3], ConflictError)
    assert len(stored(api)) == 1


def test_an_answer_that_fails_to_commit_is_not_acknowledged(api, monkeypatch):
    def fail(*_):
        raise DatabaseUnavailableError("the disk is full")

    make_bank(api)
    state = start(api)
    with monkeypatch.context() as patch:
        patch.setattr(answering, "save_progress", fail)
        choose(api, state, expect=503)
    assert stored(api) == []
    assert choose(api, state, "one")["answered"] == 1


@pytest.mark.storage
def test_it_resumes_on_the_same_item_and_options_after_a_restart(api):
    make_bank(api)
    opened = start(api)
    state = choose(api, choose(api, opened))
    forget_caches()
    restarted = Context(api.context.settings)
    with TestClient(create_app(restarted)) as http:
        resumed = Api(http, opened["token"]).get(f"/v1/sessions/{state['id']}")
    restarted.database.close()
    assert resumed == state


def test_it_keeps_the_calibration_that_it_began_with(api):
    make_bank(api, size=12)
    state = choose(api, start(api))
    random = np.random.default_rng(0)
    right = random.normal(size=(150, 1)) + random.logistic(size=(150, 12)) > np.linspace(1, -1, 12)
    rows = [f"p{learner},i{item},{int(value)}" for (learner, item), value in np.ndenumerate(right)]
    api.upload("/v1/banks/words/responses/import", "\n".join(["learner,item,correct", *rows]))
    api.train("calibration", "words")
    assert api.get(f"/v1/sessions/{state['id']}") == state
    assert choose(api, state)["provisional"]
    assert not choose(api, start(api, "ben"))["provisional"]


def test_an_item_rewritten_while_it_is_pending_is_answered_and_not_asked_again(api):
    make_bank(api, size=4)
    state = start(api, max_items=9)
    api.patch(f"/v1/banks/words/items/{state['item']['id']}", {"options": ["right", "other"], "answer": "right"})
    assert api.get(f"/v1/sessions/{state['id']}")["item"] == state["item"]
    assert sorted(finish(api, state)[1]) == ["i0", "i1", "i2", "i3"]


def test_a_token_answers_its_session_and_nothing_else(api):
    make_bank(api)
    own, other = start(api, max_items=1), start(api, "ben")
    browser = api.with_key(own["token"])
    answer(browser, own, expect=403, correct=True)
    choose(browser, other, expect=403)
    browser.get(f"/v1/sessions/{other['id']}", expect=403)
    start(browser, expect=401)
    report(browser, expect=401)
    choose(api.with_key(own["token"] + "x"), own, expect=401)
    assert [word["meaning"] for word in choose(browser, own, "one")["result"]["words_to_learn"]] == [None]
    assert [word["meaning"] for word in choose(api, own, "one")["result"]["words_to_learn"]] == ["right"]
    api.delete("/v1/learners/ana")
    choose(browser, own, expect=401)


def test_other_keys_are_kept_out(api):
    make_bank(api)
    make_bank(api, 1, "other")
    state = start(api)
    choose(api.as_role("tutor", banks=["other"]), state, expect=404)
    choose(api.as_role("teacher"), state, expect=403)
    choose(api.with_key("unknown"), state, expect=401)
    assert stored(api) == []


@pytest.mark.parametrize(
    ("fields", "status"),
    [({}, 422), ({"choice": 0, "correct": True}, 422), ({"choice": True}, 422), ({"item": "i99", "choice": 0}, 409)],
)
def test_bad_answers_are_refused(api, fields, status):
    make_bank(api)
    answer(api, start(api), status, **fields)
    assert stored(api) == []


def test_a_bank_of_bare_ids_is_scored_by_the_front_end(api):
    api.post("/v1/banks", {"id": "words", "language": "en"})
    assert "no items" in start(api, expect=409)["detail"]
    api.upload("/v1/banks/words/items/import", "item\na\nb\n")
    state = start(api)
    assert "send `correct`" in answer(api, state, 422, choice=0)["detail"]
    assert answer(api, state, correct=True)["ability"]["theta"] > state["ability"]["theta"]


def test_a_late_answer_is_stored_as_timed_out(api):
    make_bank(api)
    state = start(api, seconds_per_item=10)
    submit(api, state, [{"correct": True}], received_at=now() + timedelta(seconds=13))
    answer(api, answer(api, state, correct=True), unanswered="skipped", duration_ms=700)
    assert {row.outcome: row.duration_ms // 1000 for row in stored(api)} == {Outcome.TIMED_OUT: 13, Outcome.SKIPPED: 0}


def test_items_seen_recently_come_back_only_when_no_others_are_left(api):
    make_bank(api, size=12)
    first, second = (finish(api, start(api, max_items=length))[1] for length in (5, 9))
    assert not set(first) & set(second[:7])
    assert set(second[7:]) <= set(first)


@pytest.mark.storage
def test_exposure_is_capped_across_restarts(api):
    make_bank(api, size=40)
    shown = Counter()
    for learner in range(24):
        forget_caches()
        shown.update(finish(api, start(api, str(learner), max_items=3), knows_below=20)[1])
    assert max(shown.values()) <= 24 / 4


def test_a_blueprint_is_followed_or_refused(api):
    make_bank(api, ranked=True, fields=lambda n: {"tags": ["verb" if n % 6 == 0 else "noun"]})
    blueprint = {"shares": {"noun": 0.5, "verb": 0.5}}
    assert sum(int(item[1:]) % 6 == 0 for item in finish(api, start(api, max_items=8, blueprint=blueprint))[1]) == 4
    assert '"verb" needs 6' in start(api, max_items=12, blueprint=blueprint, expect=422)["detail"]
    _, asked = finish(api, start(api, "ben", max_items=5, blueprint={"by": "band", "shares": {"1": 1}}), knows_below=30)
    assert all(api.get(f"/v1/banks/words/items/{item}")["rank"] <= 1000 for item in asked)


@pytest.mark.parametrize("ranked", [False, True])
def test_a_session_ends_if_its_bank_is_emptied_under_it(api, ranked):
    make_bank(api, size=6, ranked=ranked)
    state = choose(api, start(api))
    for number in range(6):
        api.delete(f"/v1/banks/words/items/i{number}")
    assert choose(api, state)["stop_reason"] == "bank_exhausted"
    assert (report(api)["answers"], report(api)["history"]) == (2, [])


def test_a_quarantine_reaches_a_session_under_way(api):
    make_bank(api, size=8)
    state = start(api, max_items=8)
    barred = {"i0", "i2", "i7"} - {state["item"]["id"]}
    for item in barred:
        api.post(f"/v1/banks/words/items/{item}/decision", {"decision": "quarantine"})
    assert set(finish(api, state)[1]) == {f"i{number}" for number in range(8)} - barred
