import pytest
import sqlalchemy as sa

from lexigauge.db.tables.access import api_keys

pytestmark = pytest.mark.storage


def test_a_key_is_stored_hashed_and_stops_working_when_revoked(api):
    issued = api.post("/v1/keys", {"role": "tutor"})
    with api.database.read() as connection:
        assert issued["key"] not in str(connection.execute(sa.select(api_keys)).all())
    api.with_key(issued["key"]).get("/v1/banks")
    api.delete(f"/v1/keys/{issued['id']}")
    api.with_key(issued["key"]).get("/v1/banks", expect=401)
    assert [event["action"] for event in api.get("/v1/audit")["items"][:2]] == ["key.revoke", "key.create"]


def test_a_teacher_reaches_only_the_learners_of_their_own_classes(api):
    mine, theirs = api.as_role("teacher"), api.as_role("teacher")
    class_id = mine.post("/v1/classes", {"name": "7a", "names": ["One", "Two"]})["id"]
    learner = mine.get(f"/v1/classes/{class_id}/learners")["items"][0]["id"]

    assert mine.get(f"/v1/learners/{learner}")["name"] == "One"
    theirs.get(f"/v1/learners/{learner}", expect=404)
    theirs.get(f"/v1/classes/{class_id}", expect=404)
    theirs.post("/v1/classes", {"name": "claimed", "learners": [learner]}, expect=404)
    assert theirs.get("/v1/learners")["items"] == theirs.get("/v1/classes")["items"] == []

    mine.delete(f"/v1/classes/{class_id}/learners/{learner}")
    mine.get(f"/v1/learners/{learner}", expect=404)


def test_a_replacement_key_takes_over_the_classes(api):
    lost = api.post("/v1/keys", {"role": "teacher"})
    api.with_key(lost["key"]).post("/v1/classes", {"name": "7a"})
    api.delete(f"/v1/keys/{lost['id']}")
    assert api.as_role("teacher", teacher=lost["teacher"]).get("/v1/classes")["items"][0]["name"] == "7a"


def test_only_an_admin_hands_a_class_over(api):
    first, second = api.as_role("teacher", teacher="first"), api.as_role("teacher", teacher="second")
    first.post("/v1/classes", {"id": "7a"})
    first.patch("/v1/classes/7a", {"teacher": "second"}, expect=403)
    api.patch("/v1/classes/7a", {"teacher": "nobody"}, expect=422)
    api.patch("/v1/classes/7a", {"teacher": "second"})
    first.get("/v1/classes/7a", expect=404)
    assert second.get("/v1/classes/7a")["size"] == 0


def test_a_tutor_limited_to_banks_sees_no_other_bank_and_no_stranger(api):
    for bank in "ab":
        api.post("/v1/banks", {"id": bank, "language": "en"})
    api.post("/v1/learners", {"id": "stranger"})
    tutor = api.as_role("tutor", banks=["a"])
    assert [bank["id"] for bank in tutor.get("/v1/banks")["items"]] == ["a"]
    tutor.get("/v1/banks/b/items", expect=403)
    tutor.get("/v1/learners/stranger", expect=404)
