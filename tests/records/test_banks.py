import pytest

pytestmark = pytest.mark.storage

ITEMS = "/v1/banks/b/items"
CIRCLE = {"id": "c", "word": "circle", "sentence": "Draw a circle.", "options": ["ring", "box"], "answer": "ring"}


@pytest.fixture(autouse=True)
def bank(api):
    api.post("/v1/banks", {"id": "b", "language": "en"}, expect=201)


def test_a_bank_id_is_taken_once(api):
    assert "exists already" in api.post("/v1/banks", {"id": "b", "language": "es"}, expect=409)["detail"]
    assert api.patch("/v1/banks/b", {"title": "Unit 1"})["title"] == "Unit 1"
    assert api.get("/v1/banks/b")["language"] == "en"


def test_a_language_is_given_by_its_code(api):
    assert "such as es" in api.post("/v1/banks", {"id": "c", "language": "Spanish"}, expect=422)["detail"]


def test_an_id_alone_is_an_item_and_filling_it_in_keeps_its_revision(api):
    api.post(ITEMS, {"id": "c"})
    filled = api.patch(f"{ITEMS}/c", {name: value for name, value in CIRCLE.items() if name != "id"})
    assert (filled["revision"], filled["answer"]) == (1, "ring")


@pytest.mark.parametrize(
    ("change", "revision"),
    [
        ({"sentence": "Circle the word."}, 2),
        ({"options": ["ring", "line"]}, 2),
        ({"options": ["box", "ring"]}, 1),
        ({"answer": "box"}, 1),
        ({"tags": ["noun"], "start": 7}, 1),
    ],
)
def test_only_new_text_starts_a_new_revision(api, change, revision):
    api.post(ITEMS, CIRCLE)
    changed = api.patch(f"{ITEMS}/c", change)
    assert (changed["revision"], changed["answer"]) == (revision, change.get("answer", "ring"))
    assert len(api.get(ITEMS)["items"]) == 1


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"answer": "oval"}, "not one of the options"),
        ({"options": ["ring", "ring"]}, "twice"),
        ({"word": "square"}, "square"),
        ({"sentence": "Draw a circle\0."}, "NUL"),
        ({"sentense": "misspelt"}, "sentense"),
    ],
)
def test_a_bad_item_is_refused_with_its_cause(api, fault, named):
    assert named in api.post(ITEMS, CIRCLE | fault, expect=422)["detail"]
    assert api.get(ITEMS)["items"] == []


def test_creating_an_item_twice_changes_nothing(api):
    api.post(ITEMS, CIRCLE)
    api.post(ITEMS, CIRCLE | {"answer": "box"}, expect=409)
    assert api.get(f"{ITEMS}/c")["answer"] == "ring"


def test_a_deleted_id_can_be_used_again(api):
    api.post(ITEMS, CIRCLE)
    api.delete(f"{ITEMS}/c")
    api.get(f"{ITEMS}/c", expect=404)
    assert api.post(ITEMS, {"id": "c"})["word"] is None


def test_pages_cover_every_item_once(api):
    for number in range(5):
        api.post(ITEMS, {"id": f"00{number}"})
    first = api.get(ITEMS, limit=3)
    second = api.get(ITEMS, limit=3, after=first["next"])
    assert [item["id"] for item in first["items"] + second["items"]] == ["000", "001", "002", "003", "004"]
    assert second["next"] is None
