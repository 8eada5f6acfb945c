import json

import pytest
from click.testing import CliRunner

from lexigauge.cli.main import build_cli
from lexigauge.features.banks.item_files import read_items
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Format

IMPORT = "/v1/banks/b/items/import"
ROSTER = "/v1/classes/c/learners/import"


@pytest.fixture
def api(api):
    api.post("/v1/banks", {"id": "b", "language": "es"})
    return api


@pytest.mark.parametrize(
    "file",
    [
        'item,options,answer\n1,"house | dog|a, b",house',
        "Unit 3\n\nID;Option 2;Option 1;Option 3;Option 4;Key\n1;dog;house;a, b;;house",
        'item,A,B,C,answer\n1,house,dog,"a, b",house',
        'item,answer,distractor_1,distractor_2\n1,house,dog,"a, b"',
        'item,answer,distractors\n1,house,"dog|a, b"',
    ],
)
def test_options_come_in_a_cell_or_in_columns(file):
    [item] = read_items(file.encode(), "csv").items
    assert (item.id, item.options, item.answer, item.extra) == ("1", ["house", "dog", "a, b"], "house", {})


def test_start_follows_its_word_when_the_sentence_is_tidied():
    [item] = read_items("item,word,sentence,start\n1,casa,  E\u0301l y su casa,11".encode(), "csv").items
    assert (item.sentence, item.start) == ("Él y su casa", 8)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("word\ncasa", 'no column "item"'),
        ("item,sense\na,typical\nb,odd", 'row 3, column "sense"'),
        ("item,rank\na,0", 'row 2, column "rank"'),
        ("item,options,answer\na,x|y,z", 'row 2, item "a": the answer "z"'),
        ("item\na\n\na", 'row 4, item "a": this id is given twice'),
        ("item,word\n", "no items"),
    ],
)
def test_a_bad_item_file_names_the_place_and_stores_nothing(api, file, message):
    assert message in api.upload(IMPORT, file, expect=422)["detail"]
    assert api.get("/v1/banks/b/items")["items"] == []


def test_a_second_import_changes_only_the_columns_that_it_has(api):
    api.upload(IMPORT, "item,word,options,answer,unit\na,casa,x|y,x,3\nb,sol,x|y,x,4")
    counts = api.upload(IMPORT, "item,answer\na,y\nb,x")
    assert (counts["updated"], counts["unchanged"]) == (1, 1)
    item = api.get("/v1/banks/b/items/a")
    assert (item["word"], item["answer"], item["extra"]) == ("casa", "y", {"unit": "3"})


@pytest.mark.parametrize("format", Format)
def test_exported_items_import_to_the_same_items(api, format):
    full = {
        "word": "-ito",
        "sentence": 'Dice "-ito",\nsí',
        "start": 6,
        "options": ["a|b", "=1+1", "007"],
        "answer": "007",
    }
    more = {
        "sense": "atypical",
        "tags": ["x", "y"],
        "rank": 12,
        "difficulty": -1.25,
        "extra": {"unit": "3", "Word": "w"},
    }
    api.post("/v1/banks/b/items", {"id": "007", **full, **more})
    api.post("/v1/banks/b/items", {"id": "NA"})
    exported = api.request("GET", "/v1/banks/b/exports/items", params={"format": format}).content
    assert api.upload(IMPORT, exported, format.media_type)["unchanged"] == 2
    api.post("/v1/banks", {"id": "c", "language": "es"})
    api.upload("/v1/banks/c/items/import", exported, format.media_type)
    assert api.get("/v1/banks/c/items") == api.get("/v1/banks/b/items")


def test_real_items_import(api, datasets):
    assert api.upload(IMPORT, (datasets / "vocabulary/lexcomspal2/items.csv").read_bytes())["created"] == 2240
    unquoted = (datasets / "vocabulary/complex/lcp_single_trial.tsv").read_bytes()
    assert api.upload(IMPORT, unquoted, Format.TSV.media_type)["created"] == 421


def test_a_roster_gives_generated_ids_and_adds_nobody_twice(api):
    api.post("/v1/learners", {"id": "s1", "name": "Someone Else"})
    teacher = api.as_role("teacher")
    teacher.post("/v1/classes", {"id": "c"})
    file = "Class 5b\nID;First name;Surname;L1\ns1;Ana;Ruiz;es\n;Ana;Ruiz;\n;Bo;;\n"
    added = teacher.upload(ROSTER, file)["added"]
    assert [(one["name"], one["groups"]) for one in added] == [
        ("Ana Ruiz", {"first_language": "es"}),
        ("Ana Ruiz", {}),
        ("Bo", {}),
    ]
    assert "s1" not in {one["id"] for one in added}
    exported = teacher.request("GET", "/v1/classes/c/exports/learners").content
    for again in (file, exported):
        assert teacher.upload(ROSTER, again) == {"added": [], "already_members": 3}
    assert 'row 2, column "learner"' in teacher.upload(ROSTER, "learner\ns1", expect=422)["detail"]
    api.as_role("teacher").upload(ROSTER, file, expect=404)
    assert [one["id"] for one in api.upload(ROSTER, "learner\ns1\ns2")["added"]] == ["s1", "s2"]


def test_the_commands_import_and_export(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(
            build_cli(), list(map(str, arguments)), env={"LEXIGAUGE_HOME": str(tmp_path / "home")}
        )

    (tmp_path / "items.csv").write_text("item,options,answer\nmöhre,x|y,x\n", encoding="cp1252")
    (tmp_path / "answers.tsv").write_text("learner\tmöhre\n007\ty\n", encoding="utf-8")
    assert "not UTF-8" in run("import", "items", "b", tmp_path / "items.csv", "--language", "de").stderr
    assert (
        run("import", "items", "b", tmp_path / "items.csv", "--language", "de", "--encoding", "cp1252").exit_code == 0
    )
    assert (
        json.loads(run("import", "responses", "b", tmp_path / "answers.tsv", "--date", "2025-01-31").stdout)["imported"]
        == 1
    )
    assert "007,möhre,0,y,wrong,2025-01-31T00:00:00Z" in run("export", "responses", "b").stdout
    run("export", "items", "b", tmp_path / "out.xlsx")
    assert json.loads(run("import", "items", "b", tmp_path / "out.xlsx").stdout)["unchanged"] == 1


def test_options_given_both_ways_are_refused():
    with pytest.raises(InvalidInputError, match="both"):
        read_items(b"item,options,option1\na,x|y,z", "csv")


@pytest.mark.parametrize("sentence", [" La casa y la casa. ", "El nin\u0303o y su casa.", "Una\r\ncasa."])
def test_an_export_that_comes_back_tidied_starts_no_new_revision(api, sentence):
    api.post("/v1/banks/b/items", {"id": "1", "word": "casa", "sentence": sentence})
    assert api.upload(IMPORT, api.request("GET", "/v1/banks/b/exports/items").content)["revised"] == 0
