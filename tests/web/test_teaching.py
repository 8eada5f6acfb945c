"""The teacher's and the learner's pages."""

import pytest
import sqlalchemy as sa

from tests.support.taking import make_bank
from tests.web.visitors import ESSAY, Visitor, field, take_test, text


def progress(api, room):
    return [(one["progress"], one["answered"]) for one in api.get(f"/v1/banks/words{room}/links")]


@pytest.mark.storage
def test_following_a_link_starts_nothing_and_a_second_tap_changes_nothing(api, teacher):
    room = teacher.make_class("Ana")
    [link] = teacher.make_links(room)
    learner = Visitor(api)
    assert "Start" in text(learner.get(link))
    assert progress(api, room) == [("not_started", 0)]
    learner.post(link)
    item = field(learner.get(link), "item")
    learner.post(f"{link}/answers", 422, item=item, choice="")
    learner.post(f"{link}/answers", 422, item=item, choice="7")
    for choice in ("unknown", "unknown", "1"):
        learner.post(f"{link}/answers", item=item, choice=choice)
    assert "Question 2" in text(learner.get(link))
    assert [one["outcome"] for one in api.get("/v1/banks/words/responses")["items"]] == ["dont_know"]
    assert "Unfinished" in text(teacher.get(room))


def test_links_are_replaced_only_when_that_is_asked(api, teacher):
    room, learner = teacher.make_class("Ana"), Visitor(api)
    [first] = teacher.make_links(room)
    teacher.post(f"{room}/members", names="Ben")
    [second] = teacher.make_links(room, who="waiting")
    assert "Nobody in this class is waiting" in text(teacher.post(f"{room}/links", 409, who="waiting"))
    assert "Ana" in text(learner.get(first))
    teacher.post(f"{room}/links/withdraw", learner=api.get("/v1/learners")["items"][1]["id"])
    assert "ask your teacher" in text(learner.get(second, 401))
    assert len(teacher.make_links(room, who="everyone")) == 2
    learner.get(first, 401)


def test_a_roster_makes_a_class_and_a_bad_one_makes_none(api, teacher):
    bad = teacher.post("/classes", 422, {"roster": ("r.csv", b"name,group\nAna,a\n,b\n")}, name="Year <9>")
    assert "Row 3" in text(bad)
    assert field(bad, "name") == "Year <9>"
    assert api.get("/v1/classes")["items"] == []
    roster = {"roster": ("R.CSV", "\ufeffName;Group\r\nJosé;a\r\n".encode(), "application/octet-stream")}
    members = teacher.post("/classes", files=roster, name="Year 9").headers["location"].replace("links", "members")
    assert "José" in text(teacher.get(members))


def test_a_class_is_renamed_thinned_and_deleted(api, teacher):
    room = teacher.make_class("Ana\tLee", " ", "Ben")
    ana, ben = api.get("/v1/learners")["items"]
    assert ana["name"] == "Ana Lee"
    teacher.post(f"{room}/change", name="Year 10")
    teacher.post(f"{room}/members/remove", learner=ben["id"])
    teacher.post(f"{room}/learners/{ana['id']}/name", name="Anna Lee")
    assert "Anna Lee" in text(teacher.get(f"{room}/members"))
    assert "Year 10 1 learner" in text(teacher.get("/"))
    teacher.post(f"{room}/delete")
    assert "The class was deleted" in text(teacher.get("/"))
    assert "The class was deleted" not in text(teacher.get("/"))
    teacher.get(room, 404)


def test_names_that_are_pasted_again_add_nobody(api, teacher):
    room = teacher.make_class("Ana", "Ben")
    teacher.post(f"{room}/members", names="ana\nBen\nBen\nCleo")
    assert "Added 2 learners. In the class already: 2." in text(teacher.get(f"{room}/members"))
    assert [one["name"] for one in api.get("/v1/learners")["items"]] == ["Ana", "Ben", "Ben", "Cleo"]


def test_the_list_of_one_class_brings_its_learners_into_another(api, teacher):
    file = teacher.get(f"{teacher.make_class('Ana')}/members/download").content
    teacher.post("/classes", files={"roster": ("Year 9 learners.csv", file)}, name="Year 10")
    assert [one["size"] for one in api.get("/v1/classes")["items"]] == [1, 1]
    assert len(api.get("/v1/learners")["items"]) == 1
    assert ".jsonl, .xlsx." in text(teacher.post("/classes", 415, {"roster": ("list.docx", file)}, name="Year 11"))


def test_an_empty_class_is_told_to_add_learners(teacher):
    room = teacher.make_class()
    for part in ("links", "text"):
        assert "no learners yet" in text(teacher.get(f"{room}/{part}"))


def test_names_stay_text_in_every_page_and_file(api, teacher, admin):
    room = teacher.make_class('<b>=1+1"', "=1+1", name="<b>=1+1")
    issued = teacher.post(f"{room}/links", 200, max_items=3)
    result = take_test(api, teacher.make_links(room, who="everyone", max_items=3)[0])
    learner = api.get("/v1/learners")["items"][0]["id"]
    paths = ["/", room, *(f"{room}/{part}" for part in ("links", "members", "text", f"learners/{learner}"))]
    teacher.post(f"{room}/learners/{learner}/essays", text=f"<b>{ESSAY}", language="xx", written="2025-01-01")
    listed = [admin.get("/admin/learners"), admin.get(f"/admin/learners/{learner}"), teacher.get("/essays/stored")]
    for page in [*listed, issued, result, *map(teacher.get, paths)]:
        assert "<b>" not in page.text
        assert "<b>=1+1" in text(page)
    links = teacher.post(f"{room}/links/download", 200, rows=field(issued, "rows"))
    for file in (links, teacher.get(f"{room}/download"), teacher.get(f"{room}/members/download")):
        assert "'=1+1" in file.text


def test_with_no_worker_and_no_calibration_pages_say_what_is_missing(api, teacher):
    room = teacher.make_class("Ana", "Ben")
    assert "No results yet" in text(teacher.get(room))
    api.stop_worker()
    assert "provisional" in text(take_test(api, teacher.make_links(room, max_items=5)[0]))
    for expected in ("Provisional", "1 of 2", "Not tested yet", "Words to teach"):
        assert expected in text(teacher.get(room))
    ana = f"{room}/learners/{api.get('/v1/learners')['items'][0]['id']}"
    teacher.post(f"{ana}/essays", text=ESSAY, language="es", written="2025-01-01")
    for expected in ("no knowledge model", "once the worker answers", "Growth shows after a second test"):
        assert expected in text(teacher.get(ana))
    for path, form in {
        f"{room}/text": {"text": ESSAY},
        "/essays": {"Essay A": ESSAY, "Essay B": ESSAY + " Sí.", "language": "es"},
        "/passages": {"passage": "수달은 주로 밤에 움직인다.", "statements": "수달은 낮에 잔다."},
    }.items():
        page = text(teacher.post(path, 503, **form))
        assert "worker" in page
        assert next(iter(form.values())) in page


def test_a_bank_without_ranks_gives_abilities_and_stays_chosen(api, teacher):
    make_bank(api, bank="a/b?c")
    room = teacher.make_class("Ana")
    page = teacher.post(f"{room}/links?bank=a%2Fb%3Fc", 200, max_items=4)
    assert "4 answers" in text(take_test(api, page.text.split("<code>http://school.test")[1].split("<")[0]))
    assert "Mean ability" in text(teacher.get(f"{room}?order=result"))
    assert "IRT ability" in text(teacher.get(f"{room}/learners/{api.get('/v1/learners')['items'][0]['id']}"))


def test_no_page_makes_a_query_per_learner(api, teacher, admin):
    def queries(size):
        room = teacher.make_class(*(f"Learner {number}" for number in range(size)))
        members = api.get(f"/v1{room}/learners")["items"]
        answers = [{"learner": one["id"], "item": f"i{n}", "correct": n < 3} for one in members for n in range(6)]
        api.post("/v1/banks/words/responses/batch", {"responses": answers})
        essays = "".join(f"{one['id']},2025-01-01,{ESSAY}\n" for one in members)
        api.upload("/v1/essays/import?language=xx", f"learner,written,text\n{essays}")
        made = []

        def count(connection, cursor, statement, *rest):
            made.append(statement)

        sa.event.listen(sa.Engine, "before_cursor_execute", count)
        teacher.make_links(room)
        for path in ("/", room, f"{room}/links", f"{room}/members", f"{room}/download", "/essays/stored"):
            teacher.get(path)
        admin.get("/admin/learners")
        sa.event.remove(sa.Engine, "before_cursor_execute", count)
        return len(made)

    queries(1)  # fills the caches
    assert queries(3) == queries(30)


def test_an_essay_that_is_too_short_is_named(teacher):
    page = teacher.post("/essays", 422, language="es", **{"Essay A": ESSAY, "Essay B": "Hola."})
    assert "Essay B: the text is too short" in text(page)


def test_a_text_past_the_limit_on_bodies_is_refused_with_a_page(teacher):
    response = teacher.http.post("/essays", data={"Essay A": "a" * 5_000_000}, headers={"Accept": "text/html"})
    assert (response.status_code, response.headers["content-type"]) == (413, "text/html; charset=utf-8")


def test_a_text_is_given_back_whole_with_its_unknown_words_marked(school):
    typed = "The <i>cat</i> is\r\nin a perfunctory house."
    page = Visitor(school, school.teacher_key).post(f"/classes/{school.demo_class}/text", 200, text=typed)
    assert ">perfunctory</mark>" in page.text
    assert "<i>" not in page.text


def test_a_passage_is_judged_as_assistance_against_a_key(school):
    teacher = Visitor(school, school.teacher_key)
    form = {"passage": "수달은 밤에 움직인다. 강물이 맑아졌다.", "statements": "강물이 맑다.\r\n수달은 밤에 잔다."}
    page = teacher.post("/passages", 200, **form, wanted="true", key="1")
    assert '<mark><b class="tag">1</b>강물이 맑아졌다.</mark>' in page.text
    assert "assistance, not an answer key" in text(page)
    assert "from 1 to 2" in text(teacher.post("/passages", 422, **form, key="3"))
