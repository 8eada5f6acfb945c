import json

import pytest

from lexigauge.ml.passages.corpus import shipped_passages
from tests.support.korean import PASSAGE, STATEMENTS, korean_texts
from tests.support.tiny_models import save_tiny_encoder

IMPORT = "/v1/passages/import"


def upload_rows(api, rows):
    return api.upload(IMPORT, "\n".join(map(json.dumps, rows)), "application/x-ndjson")


@pytest.mark.storage
def test_importing_again_adds_nothing_and_takes_the_latest_label(api):
    file = f"passage,statement,label\n{PASSAGE},{STATEMENTS[0]},참\n{PASSAGE},{STATEMENTS[1]},TRUE\n비가 온다.,,\n"
    assert api.upload(IMPORT, file) == {"passages": 2, "new_passages": 2, "statements": 2}
    assert api.upload(IMPORT, file.replace("참", "X").replace(". ", "."))["new_passages"] == 0
    first, second = api.get("/v1/passages")["items"]
    assert (first["text"], first["statements"], second["statements"]) == (PASSAGE, 2, 0)
    api.delete(f"/v1/passages/stored/{first['id']}")
    assert api.get("/v1/passages")["items"] == [second]


def test_a_faulty_file_is_refused_whole_with_its_row(api):
    for row, message in [
        ("It rains.,,", 'row 3, column "passage"'),
        ("눈이 온다.,눈이 내린다.,", "no label"),
        ("눈이 온다.,눈이 내린다.,maybe", '"maybe" is not a label'),
        ("비가 온다.,비가  내린다.,0", "row 2 labels"),
    ]:
        assert (
            message
            in api.upload(IMPORT, f"passage,statement,label\n비가 온다.,비가 내린다.,1\n{row}\n", expect=422)["detail"]
        )
    assert api.get("/v1/passages")["items"] == []
    assert (
        "by |" in api.upload("/v1/passages/synonyms/import", 'word,synonyms\n집,"가옥, 주택"\n', expect=422)["detail"]
    )
    assert "at least 2 passages" in api.post("/v1/jobs", {"kind": "passage"}, 422)["detail"]


def test_the_public_files_import(api, datasets):
    korean, kind = datasets / "korean", "application/x-ndjson"
    assert (
        api.upload("/v1/passages/synonyms/import", (korean / "synonyms/synsets.jsonl").read_bytes(), kind)["sets"]
        > 1000
    )
    assert api.upload(IMPORT, (korean / "klue_nli/dev.jsonl").read_bytes(), kind)["statements"] > 590


def test_without_labelled_statements_a_version_is_measured_but_not_promoted(tiny_api, tmp_path):
    upload_rows(tiny_api, [{"passage": each.text} for each in shipped_passages()[-3:]])
    tiny_api.upload("/v1/passages/synonyms/import", "word,synonyms\n하천,강|시내\n")
    job = tiny_api.train("passage", encoder=save_tiny_encoder(tmp_path, korean_texts()), epochs=1)
    version = tiny_api.get(f"/v1/models/{job['version']}")
    assert not version["active"]
    assert (version["metrics"]["folds"], version["metrics"]["training_examples"]) == (3, 150)
    for arm in ("with_augmentation", "without_augmentation"):
        scores = version["metrics"][arm]["generated"]
        assert scores["gap"] == pytest.approx(scores["recall"] - scores["precision"])
        assert scores["statements"] == 30


def test_a_version_that_beats_the_model_in_use_is_served_and_an_equal_one_is_not(tiny_api):
    # A cue that a tiny model can learn: what is said of the night is true.
    labels = {"밤에 움직이는 수달": True, "낮에 움직이는 수달": False}
    passages = [f"{count}마리의 수달" for count in range(24)]
    upload_rows(tiny_api, [{"passage": p, "statement": s, "label": t} for p in passages for s, t in labels.items()])
    options = {"folds": 2, "epochs": 15, "learning_rate": 0.003, "augment": False}
    first, second = (tiny_api.get(f"/v1/models/{tiny_api.train('passage', **options)['version']}") for _ in range(2))
    assert (first["active"], second["active"]) == (True, False)
    assert first["metrics"]["held_out"]["passages"] == second["metrics"]["held_out"]["passages"] == 8
    result = tiny_api.post("/v1/passages/score", {"passage": "99마리의 수달", "statements": list(labels)})
    assert [statement["verdict"] for statement in result["statements"]] == [True, False]
    assert result["accuracy"]["version"] == first["id"]


def test_an_encoder_that_is_no_nli_model_can_be_trained_into_the_first_version(api, tmp_path):
    api.context.settings = api.context.settings.model_copy(
        update={"nli_model": save_tiny_encoder(tmp_path / "plain", korean_texts(), num_hidden_layers=1)}
    )
    rows = [{"passage": f"{count}마리의 수달", "statement": "밤의 수달", "label": count % 2} for count in range(12)]
    upload_rows(api, rows)
    version = api.get(f"/v1/models/{api.train('passage', folds=2, epochs=1, augment=False)['version']}")
    assert (version["active"], version["metrics"]["held_out"]["new"]["statements"]) == (False, 8)
