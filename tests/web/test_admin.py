"""The admin's pages, and the demo."""

import re
from datetime import timedelta
from unittest.mock import Mock

import numpy as np
import pytest

from lexigauge.features.banks.built_in import install_english_bank
from lexigauge.features.learners.simulated import DEMO_BANK
from lexigauge.features.retraining.service import start_due_jobs
from lexigauge.kit.clock import now
from lexigauge.web.demo import prepare_demo
from tests.web.visitors import ESSAY, Visitor, field, text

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


def test_an_item_is_rewritten_or_deleted_and_a_bank_retitled(api, admin):
    fill_bank(admin)
    item, stored = f"{BANK}/items/q%2F1", "/v1/banks/es/items/q%2F1"
    form = {"word": "casa", "sentence": "", "options": "house\r\ndog\r\n", "right": "house", "rank": "90"}
    admin.post(f"{item}/text", **form)
    assert (api.get(stored)["revision"], api.get(stored)["rank"]) == (1, 90)
    refused = admin.post(f"{item}/text", 422, **form | {"options": "home\r\ndog"})
    assert "is not one of the options" in text(refused)
    assert "home\ndog</textarea>" in refused.text
    admin.post(f"{item}/text", **form | {"options": "dog\r\nhome", "right": "home"})
    assert "starts afresh, with no answers." in text(admin.get(item)).split("Difficulty")[0]
    assert (api.get(stored)["options"], api.get(stored)["answer"]) == (["dog", "home"], "home")
    admin.post(f"{item}/delete")
    api.get(stored, 404)
    admin.post(f"{BANK}/title", title="Spanish")
    assert api.get("/v1/banks/es")["title"] == "Spanish"


def test_a_retraining_rule_is_set_and_stays_off_once_removed(api, admin):
    fill_bank(admin)
    api.train("calibration", "es")
    start_due_jobs(api.database, now())
    rules = "/admin/jobs/retraining"
    assert "Calibration: es On Every 24 hours. With the active version's options." in text(admin.get(rules))
    assert "Say when" in text(admin.post(rules, 422, kind="calibration", bank="es"))
    admin.post(rules, kind="calibration", bank="es", every_hours="1", after_answers="5000")
    assert "Every 1 hour, or after 5,000 new answers. With the active" in text(admin.get(rules))
    api.post("/v1/essays", {"language": "fr", "level": 1, "text": ESSAY})
    admin.post(rules, kind="essay_order", every_hours="168")
    api.post("/v1/essays", {"language": "de", "level": 1, "text": ESSAY})
    assert "Essay order: fr On Every 168 hours. Options language: fr" in text(admin.get(rules))
    for kind, scope in (("calibration", "es"), ("essay_order", "fr")):
        admin.post(f"{rules}/remove", kind=kind, scope=scope)
    api.post("/v1/banks/es/responses", {"learner": "new", "item": "q/1", "correct": True})
    for days in (2, 4):
        start_due_jobs(api.database, now() + timedelta(days))
    assert len(api.get("/v1/jobs")["items"]) == 1
    assert text(admin.get(rules)).count("Off Only when you start a job") == 2


@pytest.mark.storage
def test_a_learner_is_found_by_any_part_of_their_name_or_by_their_id(api, admin, teacher):
    teacher.make_class("Ángel Ruiz", "Ana Ruiz")
    api.post("/v1/learners", {"id": "100%/a"})

    def found(query):
        return re.findall(r"<strong>(.*)</strong>", admin.get(f"/admin/learners?{query}").text)

    assert found("find=ruiz+ángel") == ["Ángel Ruiz"]
    api.post("/v1/learners", {"id": "ana1", "name": "Ben"})
    assert (found("find=ana"), found("find=ana1")) == (["Ana Ruiz"], ["Ben"])
    assert found("find=%25") == ["100%/a"]
    admin.get("/admin/learners?find=%00", 422)
    first = admin.get("/admin/learners?find=ruiz&limit=1")
    assert "Ángel Ruiz Year 9" in text(first)
    assert found(re.search(r'href="\?(.*)">Next page', first.text)[1].replace("&amp;", "&")) == ["Ana Ruiz"]


def test_a_learner_in_no_class_is_exported_enrolled_and_erased_only_when_confirmed(api, admin, teacher):
    room, page, stored = teacher.make_class(), "/admin/learners/a%2F1", "/v1/learners/a%2F1"
    api.post("/v1/banks/words/responses", {"learner": "a/1", "item": "i0", "correct": True})
    assert "Answers 1 words" in text(admin.get(page))
    admin.post(f"{page}/classes", **{"class": room.split("/")[-1]})
    assert "1 of 1" in text(teacher.get(room))
    file = admin.post(f"{page}/export", 200)
    assert api.get("/v1/audit")["items"][0]["action"] == "learner.export"
    assert file.json() == api.get(f"{stored}/export")
    assert "Nothing was erased" in text(admin.post(f"{page}/erase", 422))
    api.get(stored)
    admin.post(f"{page}/erase", confirmed="on")
    api.get(stored, 404)
    assert api.get("/v1/banks/words/responses")["items"] == []
    admin.post(f"{page}/erase", 404, confirmed="on")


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
