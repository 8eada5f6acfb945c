"""Essays and passages from files."""

from tests.web.visitors import ESSAY, Visitor, field, text

ESSAYS, PASSAGES = "/essays/stored", "/passages/stored"


def essays_by(*learners):
    rows = "".join(f"{learner},2025-01-31,{ESSAY}\n" for learner in learners)
    return {"essays": ("essays.csv", f"learner,written,text\n{rows}")}


def test_a_teacher_adds_essays_to_the_class_list_uploads_it_and_deletes_one(api, teacher):
    room = teacher.make_class("Ana", "Ben")
    header, *rows = teacher.get(f"{room}/members/download").text.splitlines()
    file = "\n".join([f"{header},written,text", *(f"{row},31.01.2025,{ESSAY}" for row in rows)])
    for told in ("Imported 2 essays. Stored already: 0.", "Imported 0 essays. Stored already: 2."):
        teacher.post(ESSAYS, files={"essays": ("essays.csv", file)}, language="XX-mx")
        page = teacher.get(ESSAYS)
        assert f"{told} Upload essays" in text(page)
    assert "Ana 31 Jan 2025 · xx" in text(page)
    assert teacher.get(f"{ESSAYS}/download").text.count(ESSAY) == 2
    other = Visitor(api, api.as_role("teacher").key)
    assert ESSAY not in other.get(ESSAYS).text + other.get(f"{ESSAYS}/download").text

    ana = f"{room}/learners/{rows[0].split(',')[0]}"
    shown = teacher.get(ana)
    deleted = teacher.post(f"{ESSAYS}/delete", essay=field(shown, "essay"), here=field(shown, "here"))
    assert deleted.headers["location"].startswith(ana)
    [left] = api.get("/v1/essays")["items"]
    assert left["learner"] == rows[1].split(",")[0]
    assert teacher.post(f"{ESSAYS}/delete", essay=left["id"], here="//other.test").headers["location"] == ESSAYS


def test_names_in_place_of_ids_are_explained(api, teacher, admin):
    teacher.make_class("Ana")
    assert "list, not names." in text(teacher.post(ESSAYS, 422, essays_by("Ana"), language="xx"))
    assert 'no column "language"' in text(teacher.post(ESSAYS, 422, essays_by("Ana")))
    assert api.get("/v1/essays")["items"] == []
    admin.post(ESSAYS, files=essays_by("Ana"), language="xx")
    assert "The file has 1 learner in no class" in text(admin.get(ESSAYS))


def test_passages_and_synonyms_are_uploaded_and_a_passage_deleted(api, admin):
    rows = "passage,statement,label\n수달은 밤에 움직인다.,수달은 밤에 잔다.,false\n강물이 맑아졌다.,,\n"
    bad = admin.post(PASSAGES, 422, {"passages": ("p.csv", rows.replace("false", "maybe"))})
    assert 'Row 2, column "label"' in text(bad)
    assert "No passage is stored" in text(bad)
    admin.post(PASSAGES, files={"passages": ("p.csv", rows)})
    page = admin.get(PASSAGES)
    assert "Imported 2 passages (2 new) with 1 statement." in text(page)
    admin.post(f"{PASSAGES}/synonyms", files={"synonyms": ("s.csv", "synonyms\n강|하천\n")})
    assert "1 set of synonyms" in text(admin.get(PASSAGES))
    admin.post(f"{PASSAGES}/delete", passage=field(page, "passage"))
    assert [one["text"] for one in api.get("/v1/passages")["items"]] == ["강물이 맑아졌다."]
