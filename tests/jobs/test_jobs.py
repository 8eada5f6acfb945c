from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from unittest.mock import Mock

import pytest

from lexigauge.features.jobs import runner
from lexigauge.features.registry.kinds import all_kinds
from lexigauge.jobs import queue
from lexigauge.kit.clock import now
from lexigauge.kit.errors import DatabaseUnavailableError, InvalidInputError, UnavailableError
from lexigauge.kit.model_files import ModelFiles
from lexigauge.worker import job_loop
from lexigauge.worker.job_loop import sweep
from tests.support import toy_kind

pytestmark = pytest.mark.storage

LEASE = timedelta(seconds=30)
TRAIN = toy_kind.train


@pytest.fixture(autouse=True)
def toy(api, monkeypatch):
    monkeypatch.setitem(all_kinds(), "toy", toy_kind.KIND)
    api.post("/v1/banks", {"id": "b", "language": "en"})


def start(api):
    return api.post("/v1/jobs", {"kind": "toy", "bank": "b"}, expect=202)["id"]


def active(api):
    return [version["id"] for version in api.get("/v1/models", kind="toy")["items"] if version["active"]]


def stored_files(api):
    return [file for file in Path(api.context.settings.model_files_location()).rglob("*") if file.is_file()]


def test_a_trained_version_is_served_and_a_clearly_worse_one_waits_for_an_admin(api):
    first = api.train("toy", "b", factor=3)["version"]
    assert api.context.inference.call("toy", "b", first, "scale", 5) == 15
    same = api.train("toy", "b")["version"]
    worse = api.train("toy", "b", loss_change=0.2)["version"]
    assert active(api) == [same]
    assert "clearly worse" in api.get(f"/v1/models/{worse}")["decision"]

    api.post(f"/v1/models/{worse}/promote")
    for expected in ([same], [first], []):
        api.post("/v1/models/rollback", {"kind": "toy", "scope": "b"})
        assert active(api) == expected
    api.post("/v1/models/rollback", {"kind": "toy", "scope": "b"}, expect=409)


def test_a_shipped_default_must_be_beaten(api, monkeypatch):
    monkeypatch.setitem(all_kinds(), "toy", replace(toy_kind.KIND, has_shipped=lambda scope: True))
    api.train("toy", "b")
    assert active(api) == []
    assert [api.train("toy", "b", loss_change=-0.2)["version"]] == active(api)


@pytest.mark.parametrize(
    ("job", "named"),
    [({"kind": "nothing"}, "not a kind"), ({"kind": "toy"}, "bank"), ({"kind": "toy", "options": {"x": 1}}, "x")],
)
def test_a_job_that_cannot_run_is_refused(api, job, named):
    assert named in api.post("/v1/jobs", job, expect=422)["detail"]


def test_a_failure_is_reported_and_stores_nothing(api, monkeypatch):
    def refuse(run):
        raise InvalidInputError("too few answers")

    monkeypatch.setattr(toy_kind, "train", refuse)
    assert api.train("toy", "b", expect="failed")["error"] == "too few answers"
    assert api.get("/v1/models")["items"] == []


@pytest.mark.parametrize("notices", [True, False])
def test_a_job_cancelled_while_it_runs_stores_nothing(api, monkeypatch, notices):
    job = start(api)

    def cancelled_midway(run):
        api.post(f"/v1/jobs/{job}/cancel")
        while notices:
            run.progress(0.5, "training")
        return TRAIN(run)

    monkeypatch.setattr(toy_kind, "train", cancelled_midway)
    assert api.finish_job(job)["state"] == "cancelled"
    assert api.get("/v1/models")["items"] == stored_files(api) == []


def test_a_silent_workers_job_resumes_elsewhere_from_its_checkpoint(api, monkeypatch):
    resumed_from = []

    def presumed_dead_once(run):
        resumed_from.append([file.read_text() for file in run.checkpoints.iterdir()])
        if len(resumed_from) == 1:
            (run.checkpoints / "step").write_text("40")
            run.save_checkpoints()
            queue.requeue_abandoned(api.database, now() + 2 * LEASE, LEASE)
        return TRAIN(run)

    monkeypatch.setattr(toy_kind, "train", presumed_dead_once)
    api.train("toy", "b")
    sweep(api.context)
    assert resumed_from == [[], ["40"]]
    assert len(api.get("/v1/models")["items"]) == len(stored_files(api)) == 1


def test_a_job_that_keeps_killing_its_worker_fails(api):
    job = start(api)
    for _ in range(queue.MAX_LOST_WORKERS):
        assert queue.claim(api.database, "cpu", now())
        queue.requeue_abandoned(api.database, now() + 2 * LEASE, LEASE)
    assert "died" in api.get(f"/v1/jobs/{job}")["error"]


def test_one_model_is_trained_by_one_job_at_a_time(api):
    first, _ = start(api), start(api)
    assert queue.claim(api.database, "cpu", now()).job == first
    queue.requeue_abandoned(api.database, now(), LEASE)
    assert queue.claim(api.database, "cpu", now()) is None


def test_a_damaged_model_file_is_not_served(api):
    version = api.train("toy", "b")["version"]
    stored_files(api)[0].write_text("9")
    with pytest.raises(UnavailableError, match="damaged"):
        api.context.inference.call("toy", "b", version, "scale", 5)


def test_a_job_that_fails_while_it_is_stored_leaves_no_files(api, monkeypatch):
    def refuse(connection, version):
        raise InvalidInputError("no rows")

    monkeypatch.setattr(toy_kind, "train", lambda run: replace(TRAIN(run), write_rows=refuse))
    api.train("toy", "b", expect="failed")
    sweep(api.context)
    assert stored_files(api) == []


def test_files_of_an_attempt_that_died_while_storing_go_and_the_versions_stay(api, monkeypatch):
    job = start(api)
    with monkeypatch.context() as dying:
        dying.setattr(runner, "store_version", Mock(side_effect=DatabaseUnavailableError))
        with pytest.raises(DatabaseUnavailableError):
            api.let_jobs_run()
    queue.requeue_abandoned(api.database, now() + 2 * LEASE, LEASE)
    version = api.finish_job(job)["version"]
    sweep(api.context)
    assert len(stored_files(api)) == 1
    assert api.context.inference.call("toy", "b", version, "scale", 5) == 10


def test_a_store_that_is_down_is_named_and_holds_up_no_other_housekeeping(api, monkeypatch):
    def save_and_fail(run):
        run.save_checkpoints()
        return TRAIN(run)

    monkeypatch.setattr(toy_kind, "train", save_and_fail)
    api.context.model_files = ModelFiles("unknown://models")
    assert "the store of model files cannot be used" in api.train("toy", "b", expect="failed")["error"]
    monkeypatch.setattr(job_loop, "start_due_jobs", later_chore := Mock())
    sweep(api.context)
    later_chore.assert_called_once()


@pytest.mark.parametrize("state", ["queued", "cancelled"])
def test_a_worker_that_is_told_to_stop_hands_its_job_back_and_stops(api, monkeypatch, state):
    job = start(api)

    def stopped_midway(run):
        if state == "cancelled":
            api.post(f"/v1/jobs/{job}/cancel")
        raise SystemExit

    monkeypatch.setattr(toy_kind, "train", stopped_midway)
    with pytest.raises(SystemExit):
        api.let_jobs_run()
    assert api.get(f"/v1/jobs/{job}")["state"] == state
