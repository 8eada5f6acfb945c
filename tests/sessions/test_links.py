from datetime import timedelta

import pytest

from lexigauge.db.tables.learners import learners
from lexigauge.features.sessions import links
from lexigauge.kit.clock import now
from tests.support.taking import choose, finish, make_bank, start

LINKS = "/v1/banks/words/classes/7b/links"


@pytest.fixture
def teacher(api):
    make_bank(api, fields=lambda n: {"options": [], "answer": None} if n == 15 else {})
    teacher = api.as_role("teacher")
    teacher.post("/v1/classes", {"id": "7b", "names": ["Ana", "Ben"]})
    return teacher


def open_link(api, link, expect=None):
    state = api.with_key(link["token"]).post("/v1/links/open", expect=expect)
    return state if expect else (state, api.with_key(state["token"]))


def statuses(teacher):
    return [(row["link"], row["progress"], row["answered"]) for row in teacher.get(LINKS)]


@pytest.mark.storage
def test_a_link_starts_a_test_resumes_it_and_shows_who_has_finished(api, teacher):
    assert statuses(teacher) == [("none", "not_started", 0)] * 2
    ana, _ = teacher.post(LINKS, {"max_items": 30})
    state, first_tab = open_link(api, ana)
    state = choose(first_tab, state)
    assert statuses(teacher) == [("valid", "in_progress", 1), ("valid", "not_started", 0)]
    assert open_link(api, ana)[0]["item"] == state["item"]
    assert "i15" not in finish(first_tab, state)[1]
    assert statuses(teacher)[0] == ("valid", "finished", 29)
    assert open_link(api, ana)[0]["state"] == "finished"


@pytest.mark.storage
def test_a_new_link_replaces_the_old_and_starts_anew_only_after_a_finished_test(api, teacher):
    old = teacher.post(LINKS, {"max_items": 2})[0]
    state, old_browser = open_link(api, old)
    [new] = teacher.post(LINKS, {"learners": [old["learner"]]})
    open_link(api, old, expect=401)
    choose(old_browser, state, expect=401)
    resumed, browser = open_link(api, new)
    assert resumed["id"] == state["id"]
    finish(browser, resumed)
    assert open_link(api, teacher.post(LINKS, {})[0])[0]["id"] != state["id"]


@pytest.mark.storage
def test_revoking_ends_the_link_and_its_open_test(api, teacher):
    ana, ben = teacher.post(LINKS, {})
    state, browser = open_link(api, ana)
    teacher.delete(f"{LINKS}/{ana['learner']}")
    choose(browser, state, expect=401)
    open_link(api, ana, expect=401)
    assert [status[0] for status in statuses(teacher)] == ["revoked", "valid"]
    teacher.delete(LINKS)
    open_link(api, ben, expect=401)


def test_links_expire_and_end_with_membership(api, teacher, monkeypatch):
    ana, ben = teacher.post(LINKS, {"days": 1})
    teacher.delete(f"/v1/classes/7b/learners/{ben['learner']}")
    open_link(api, ben, expect=401)
    monkeypatch.setattr(links, "now", lambda: now() + timedelta(hours=25))
    open_link(api, ana, expect=401)
    assert statuses(teacher) == [("expired", "not_started", 0)]


def test_links_are_only_for_ones_own_class(api, teacher):
    api.post("/v1/learners", {"id": "stranger"})
    teacher.post(LINKS, {"learners": ["stranger"]}, expect=404)
    api.as_role("teacher").post(LINKS, {}, expect=404)
    api.as_role("tutor").get(LINKS, expect=403)


def test_looking_at_a_link_starts_nothing(api, teacher):
    def view():
        with api.database.read() as connection:
            return links.view_link(connection, ana["token"])

    ana, _ = teacher.post(LINKS, {"max_items": 12})
    assert (view().name, view().max_items, view().session) == ("Ana", 12, None)
    assert statuses(teacher)[0] == ("valid", "not_started", 0)
    assert open_link(api, ana)[0] == view().session.model_dump()


def test_a_simulated_learner_takes_no_test_on_a_real_bank(api, teacher):
    with api.database.write() as connection:
        connection.execute(learners.update().values(simulated=True))
    assert "is simulated" in teacher.post(LINKS, {}, expect=422)["detail"]
    start(api, teacher.get(LINKS)[0]["learner"], expect=422)
