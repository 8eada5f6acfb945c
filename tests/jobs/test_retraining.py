from datetime import timedelta

import pytest

from lexigauge.features.registry.kinds import all_kinds
from lexigauge.features.retraining import service
from lexigauge.kit.clock import now
from tests.support import toy_kind

pytestmark = pytest.mark.storage


@pytest.fixture(autouse=True)
def toy(api, monkeypatch):
    monkeypatch.setitem(all_kinds(), "toy", toy_kind.KIND)
    api.post("/v1/banks", {"id": "b", "language": "en"})


def answer(api, *learners):
    api.upload("/v1/banks/b/responses/import", "learner,item,correct\n" + "".join(f"{who},q,1\n" for who in learners))


def jobs_after(api, hours):
    service.start_due_jobs(api.database, now() + timedelta(hours=hours))
    api.let_jobs_run()
    return api.get("/v1/jobs")["items"]


def test_enough_new_answers_start_one_job(api):
    answer(api, "old")
    api.put("/v1/retraining", {"kind": "toy", "bank": "b", "after_answers": 3, "options": {"factor": 7}})
    answer(api, "a", "b")
    assert jobs_after(api, 1) == []
    answer(api, "c")
    for hours in (2, 3, 4):
        assert [(job["state"], job["options"]["factor"]) for job in jobs_after(api, hours)] == [("succeeded", 7)]


def test_a_trained_model_is_retrained_daily_with_its_options_while_answers_come(api, monkeypatch):
    monkeypatch.setitem(service.DEFAULT_RULE, "kind", "toy")
    api.train("toy", "b", factor=5)
    assert len(jobs_after(api, 0)) == 1
    answer(api, "a")
    assert len(jobs_after(api, 23)) == 1
    assert [job["options"]["factor"] for job in jobs_after(api, 25)] == [5, 5]
    assert len(jobs_after(api, 50)) == len(jobs_after(api, 75)) == 2

    api.put("/v1/retraining", {"kind": "toy", "bank": "b"})
    answer(api, "b")
    assert len(jobs_after(api, 100)) == 2


def test_answers_count_as_new_from_the_moment_that_the_last_job_was_started(api):
    api.put("/v1/retraining", {"kind": "toy", "bank": "b", "after_answers": 2})
    answer(api, "old", "older")
    api.train("toy", "b")
    answer(api, "a")
    api.delete("/v1/learners/old")
    assert len(jobs_after(api, 1)) == 1
    session = api.post("/v1/sessions", {"bank": "b", "learner": "b"})
    api.post(f"/v1/sessions/{session['id']}/answers", {"item": "q", "correct": True})
    assert len(jobs_after(api, 2)) == 2
