"""The admin's pages, and the demo."""

import re
from datetime import timedelta
from unittest.mock import Mock

import numpy as np
import pytest

from lexigauge.features.banks.built_in import install_english_bank
from lexigauge.features.learners.simulated import DEMO_BANK
from lexigauge.kit.clock import now
from lexigauge.web.demo import prepare_demo
from tests.web.visitors import Visitor, field, text

BANK = "/admin/banks/es"


def fill_bank(admin):
    admin.post("/admin/banks", id="es", language="es")
    items = "item,word,options,answer\n" + "".join(f"q/{n},casa,house|dog,house\n" for n in range(8))
    admin.post(f"{BANK}/items", files={"items": ("items.csv", items)})
    random = np.random.default_rng(0)
    right = random.normal(size=(60, 1)) + random.normal(size=(60, 8)) > 0
    rows = [f"l{learner},q/{n},{'house' if knows else 'dog'}\n" for (learner, n), knows in np.ndenumerate(right)]
    admin.post(f"{BANK}/answers", files={"answers": ("answers.csv", "learner,item,chosen\n" + "".join(rows))})


def test_a_bank_is_filled_calibrated_compared_and_rolled_back(api, admin):
    fill_bank(admin)
    assert "Imported 480 answers" in text(admin.get(BANK))
    for model in ("2pl", "rasch"):
        admin.post("/admin/jobs", kind="calibration", bank="es", **{"calibration.model": model})
        assert "waiting for a worker" in text(admin.get("/admin/jobs"))
        api.let_jobs_run()
    assert "Model 2pl rasch" in text(admin.get("/admin/models/1"))
    admin.post("/admin/models/rollback", kind="calibration", scope="es")
    assert api.get("/v1/banks/es/calibration")["model"] == "2pl"
    admin.post("/admin/models/2/promote")
    assert "RASCH" in text(admin.get(BANK))


def test_a_job_is_refused_with_its_reason_or_cancelled(api, admin):
    fill_bank(admin)
    refused = admin.post("/admin/jobs", 422, kind="calibration", bank="es", **{"calibration.guessing": "lots"})
    assert "guessing" in text(refused)
    assert field(refused, "calibration.guessing") == "lots"
    admin.post("/admin/jobs", kind="calibration", bank="es")
    [job] = api.get("/v1/jobs")["items"]
    admin.post(f"/admin/jobs/{job['id']}/cancel")
    assert api.get(f"/v1/jobs/{job['id']}")["state"] == "cancelled"


def test_an_item_is_quarantined_released_and_rekeyed(api, admin):
    fill_bank(admin)
    item = f"{BANK}/items/q%2F1"
    assert item in admin.get(f"{BANK}/items?find=Q/1").text
    admin.post(f"{item}/decision", decision="quarantine", reason="Two options fit")
    admin.post(f"{item}/decision", decision="quarantine")
    assert "In quarantine" in text(admin.get(BANK))
    assert "Two options fit" in text(admin.get(BANK))
    admin.post(f"{item}/decision", decision="release")
    assert "In quarantine" not in text(admin.get(BANK))
    admin.post(f"{item}/decision", decision="quarantine")
    admin.post(f"{item}/key", answer="dog")
    assert "In quarantine" not in text(admin.get(BANK))
    assert api.get("/v1/banks/es/items/q%2F1")["answer"] == "dog"
    assert "Item: release" in text(admin.get("/admin/audit"))


def test_a_bad_upload_is_named_on_the_banks_page(admin):
    admin.post("/admin/banks", id="es", language="es")
    assert "Choose a file" in text(admin.post(f"{BANK}/items", 422))
    file = {"answers": ("a.csv", "learner,item,correct\nana,q,maybe\n")}
    assert 'Row 2, column "correct"' in text(admin.post(f"{BANK}/answers", 422, file))
    for part in ("items", "check", "senses", "embeddings", "fairness"):
        admin.get(f"{BANK}/{part}")


def test_a_lost_key_is_replaced_and_keeps_its_classes(api, admin, teacher):
    teacher.make_class("Ana")
    old = api.get("/v1/keys")["items"][-1]
    page = admin.post("/admin/keys", 200, role="teacher", name="Again", teacher=old["teacher"], **{"bank.1": "words"})
    admin.post(f"/admin/keys/{old['id']}/revoke")
    key = re.search(r"<code>(lgk_[\w-]+)</code>", page.text)[1]
    assert "Year 9" in text(Visitor(api, key).get("/"))
    assert api.get("/v1/keys")["items"][-1]["banks"] == ["words"]
    assert key not in admin.get("/admin/keys").text


def test_the_demo_is_made_once_and_never_meets_a_real_bank(api):
    install_english_bank(api.database)
    first, second = (prepare_demo(api.context, now()) for _ in range(2))
    api.with_key(first).get("/v1/classes", 401)
    [demo] = api.with_key(second).get("/v1/classes")["items"]
    assert demo["simulated"]
    assert all(learner["simulated"] for learner in api.get("/v1/learners", limit=1000)["items"])
    assert api.get("/v1/banks/english/responses")["items"] == []
    teacher = Visitor(api, second)
    teacher.post(f"/classes/{demo['id']}/links?bank=english", 404)
    teacher.post(f"{teacher.make_class('Ana')}/links?bank={DEMO_BANK}", 404)

    item = api.get("/v1/banks/english/items", limit=1)["items"][0]["id"]
    learner = api.get(f"/v1/classes/{demo['id']}/learners")["items"][0]["id"]
    answer = {"learner": learner, "item": item, "correct": True}
    assert "simulated" in api.post("/v1/banks/english/responses", answer, expect=422)["detail"]


@pytest.mark.parametrize("step", ["import_responses", "start_job"])
def test_a_demo_that_was_interrupted_is_finished_at_the_next_start(api, monkeypatch, step):
    install_english_bank(api.database)
    with monkeypatch.context() as interrupted:
        interrupted.setattr(f"lexigauge.web.demo.{step}", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            prepare_demo(api.context, now() - timedelta(days=1))
    prepare_demo(api.context, now())
    [demo] = api.get("/v1/classes")["items"]
    learner = api.get(f"/v1/classes/{demo['id']}/learners")["items"][0]["id"]
    assert len(api.get(f"/v1/banks/{DEMO_BANK}/responses", learner=learner, limit=1000)["items"]) == 4 * 60
    assert sorted(job["kind"] for job in api.get("/v1/jobs")["items"]) == ["calibration", "knowledge"]


def test_the_demo_has_something_to_show(school):
    admin = Visitor(school, school.key)
    assert len(school.quarantined) == 1
    assert "Grew" in text(admin.get(f"/classes/{school.demo_class}"))
    learner = admin.get(f"/classes/{school.demo_class}/learners/{school.members[2]}")
    assert "Words known over 4 tests" in learner.text
    assert "a second view" in text(learner)
    for part in ("senses", "embeddings"):
        assert admin.get(f"/admin/banks/{DEMO_BANK}/{part}").text.count("<circle") >= 60


def test_embeddings_are_plotted_for_a_model_that_is_not_active(school):
    school.post("/v1/models/rollback", {"kind": "knowledge", "scope": DEMO_BANK})
    page = Visitor(school, school.key).get(f"/admin/banks/{DEMO_BANK}/embeddings")
    school.post(f"/v1/models/{school.knowledge_version}/promote")
    assert "which is not active" in text(page)
    assert "<circle" in page.text
