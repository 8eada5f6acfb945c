import pytest

from tests.essays import writers

TEXT, LATER_TEXT = writers.early_and_late()
ESSAY = {"language": "pt-BR", "text": TEXT, "learner": "ana", "written": "2024-03-01"}


def stored(api, **filters):
    return api.get("/v1/essays", **filters)["items"]


@pytest.mark.storage
def test_an_essay_is_stored_once_corrected_and_erased_with_its_learner(api):
    first = api.post("/v1/essays", ESSAY | {"prompt": "home", "level": 2.0})
    again = api.post("/v1/essays", ESSAY | {"level": "b1"})
    assert (first["level"], first["language"]) == ("2", "pt")
    assert (again["id"], again["prompt"], again["level"]) == (first["id"], "home", "B1")

    other = api.post("/v1/essays", ESSAY | {"learner": "bo"})
    api.delete("/v1/learners/ana")
    assert stored(api) == [other]
    api.delete(f"/v1/essays/{other['id']}")
    api.get(f"/v1/essays/{other['id']}", expect=404)


@pytest.mark.storage
@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_as_the_same_essays(api, format):
    api.post("/v1/essays", ESSAY | {"text": f'=1+1, "{TEXT}"\n\nfim', "prompt": "<b>", "level": 2.5})
    api.post("/v1/essays", {"language": "it", "text": TEXT, "level": "A2"})
    before = stored(api)
    file = api.request("GET", "/v1/essays/export", params={"format": format})
    assert api.upload("/v1/essays/import", file.content, file.headers["content-type"]) == {"imported": 0, "repeated": 2}
    assert stored(api) == before


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("bo,2024-01-01,,oi", 'row 3, column "Text": the text is too short'),
        (f"bo,,,{TEXT}", 'row 3, column "Date": give the essay'),
        (f"bo,someday,,{TEXT}", 'row 3, column "Date": "someday" is not a date'),
        (f"bo,2024-01-01,D7,{TEXT}", 'row 3, column "Level": a level is a number'),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(api, row, fault):
    file = f"Student,Date,Level,Text\nana,2024-01-01,A2,{TEXT}\n{row}\n"
    assert fault in api.upload("/v1/essays/import?language=pt", file, expect=422)["detail"]
    assert stored(api) == api.get("/v1/learners")["items"] == []


def test_a_file_needs_a_language(api):
    assert "language" in api.upload("/v1/essays/import", f"level,text\n1,{TEXT}\n", expect=422)["detail"]


def test_testing_a_learner_opens_none_of_their_essays_to_a_tutor_limited_to_banks(api):
    api.post("/v1/banks", {"id": "words", "language": "pt"})
    api.post("/v1/banks/words/items", {"id": "q"})
    essay = api.post("/v1/essays", ESSAY)["id"]
    tutor = api.as_role("tutor", banks=["words"])
    tutor.post("/v1/sessions", {"bank": "words", "learner": "ana"})
    for path in ("/v1/essays", "/v1/essays/export", f"/v1/essays/{essay}", "/v1/learners/ana/writing"):
        tutor.get(path, expect=403)
    assert [len(key.get("/v1/banks/words/learners/ana/report")["writing"]) for key in (api, tutor)] == [1, 0]


def test_another_teacher_reaches_no_essay(api):
    essay = api.post("/v1/essays", ESSAY)["id"]
    api.post("/v1/essays", {"language": "pt", "text": LATER_TEXT, "level": 1})
    stranger = api.as_role("teacher")
    assert stored(stranger) == []
    assert stranger.request("GET", "/v1/essays/export", params={"format": "jsonl"}).content == b""
    stranger.get(f"/v1/essays/{essay}", expect=404)
    stranger.delete(f"/v1/essays/{essay}", expect=404)
    stranger.get("/v1/learners/ana/writing", expect=404)
    stranger.post("/v1/essays", ESSAY, expect=404)
    stranger.post("/v1/essays", {"language": "pt", "text": TEXT, "level": 1}, expect=403)
