from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sqlalchemy as sa
from sklearn.metrics import roc_auc_score

from lexigauge.db.tables.knowledge import learner_vectors
from lexigauge.features.knowledge import model
from lexigauge.ml.learner_tokens.answers import Target

CLASS = [f"s{number}" for number in range(10)]


def stored_vectors(api):
    with api.database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(learner_vectors))


@pytest.mark.storage
def test_a_class_of_ten_is_enough_to_predict_unseen_words(trained):
    answer = trained.ask(CLASS)
    assert (answer["source"], answer["version"]) == ("model", 1)
    assert roc_auc_score(trained.world.known[:10, 60:].ravel(), np.ravel(answer["probabilities"])) > 0.8
    assert trained.predict(["s3", "s1", "s3"], [62, 60]) == pytest.approx(
        np.array(answer["probabilities"])[[3, 1, 3]][:, [2, 0]], abs=1e-4
    )
    assert (trained.ask([])["probabilities"], trained.ask(["s1"], [])["probabilities"]) == ([], [[]])


@pytest.mark.storage
def test_who_joins_or_answers_more_is_folded_in_and_erased_with_their_vectors(api, trained):
    api.post("/v1/learners", {"id": "new"})
    untested = trained.predict(["new"]).mean()
    trained.record(("new", f"i{item}", True) for item in range(12))
    strong = trained.predict(["new"]).mean()
    trained.record(("new", f"i{item}", False) for item in range(12, 60))
    assert trained.predict(["new"]).mean() < untested - 0.1 < untested + 0.1 < strong
    assert stored_vectors(api) == 11
    trained.train()
    api.delete("/v1/learners/new")
    assert stored_vectors(api) == 20


def test_answers_to_items_newer_than_the_model_count(trained):
    trained.add_items(
        {f"new{n}": Target.locate(f"bb{letter}-u", f"A bb{letter}-u is here .") for n, letter in enumerate("bdgklmnp")}
    )
    trained.record((learner, f"new{n}", learner == "knows") for learner in ("knows", "does-not") for n in range(8))
    knows, does_not = trained.predict(["knows", "does-not"]).mean(axis=1)
    assert knows > does_not + 0.3
    trained.api.stop_worker()
    assert trained.scores()["knows"] > trained.scores()["does-not"]


def test_what_a_learner_knows_now_outweighs_years_ago(trained):
    for learner, date, right in (
        ("grew", "2021", 0),
        ("grew", "2024", 1),
        ("forgot", "2021", 1),
        ("forgot", "2024", 0),
    ):
        items = range(0, 40) if date == "2021" else range(40, 60)
        trained.record(((learner, f"i{item}", right) for item in items), f"{date}-01-15")
    grew, forgot = trained.predict(["grew", "forgot"]).mean(axis=1)
    assert forgot < 0.3 < 0.7 < grew


def test_a_large_request_is_split_without_changing_the_result(trained, monkeypatch):
    whole = trained.predict(CLASS)
    monkeypatch.setattr("lexigauge.kit.words._CHARACTERS_PER_CALL", 100)
    assert trained.predict(CLASS) == pytest.approx(whole, abs=1e-4)


def test_the_paper_recipe_is_served_like_the_other(bank, monkeypatch):
    bank.answer(range(10), range(60))
    bank.train(recipe="paper", learning_rate=0.0005, epochs=10)
    bank.record((name, f"i{item}", name == "strong") for name in ("strong", "weak") for item in range(30))
    known = bank.predict([*CLASS, "strong", "weak"], range(60, 66))
    assert np.corrcoef(known[:10].mean(axis=1), bank.world.ability[:10])[0, 1] > 0.8
    assert known[10].mean() > known[11].mean() + 0.15
    monkeypatch.setattr(model, "_PAPER_PAIRS_PER_CALL", 5)
    assert bank.predict([*CLASS, "strong", "weak"], range(60, 66)) == pytest.approx(known, abs=0.02)
    monkeypatch.setattr(model, "MAX_PAPER_PAIRS", 100)
    assert '"shared"' in bank.ask(CLASS, expect=413)["detail"]


def test_versions_swap_with_no_failed_request(api, trained):
    trained.train(seed=1)
    with ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(trained.ask, CLASS) for _ in range(8)]
        asked[1].result()
        api.post("/v1/models/rollback", {"kind": "knowledge", "scope": "words"})
        asked += [pool.submit(trained.ask, CLASS) for _ in range(8)]
    assert {request.result()["version"] for request in asked} == {1, 2}
    api.post("/v1/models/rollback", {"kind": "knowledge", "scope": "words"})
    assert trained.ask(CLASS)["source"] == "prior"


def test_a_worker_that_is_down_gives_503(api, trained):
    api.stop_worker()
    assert "worker" in trained.ask(CLASS, expect=503)["detail"]


@pytest.mark.parametrize(
    ("learners", "targets", "status", "cause"),
    [
        (["s0"], [{"word": "a"}, {"word": "cat", "sentence": "Concatenate."}], 422, 'targets.1: the word "cat" is not'),
        (["s0"], [{"word": "cat", "sentence": "A cat.", "start": 0}], 422, "does not start at offset 0"),
        (["s0"], [{"word": " "}], 422, "empty"),
        (["nobody"], [{"word": "cat"}], 404, '"nobody"'),
        (["s0"] * 2001, [{"word": "cat"}] * 1000, 413, "2,000,000"),
        (["s0"], [{"word": "a", "sentence": f"a {n:4990}"} for n in range(201)], 413, "characters"),
    ],
)
def test_bad_requests_name_their_cause(api, bank, learners, targets, status, cause):
    bank.answer([0], [0])
    assert cause in api.post(f"{bank.path}/predictions", {"learners": learners, "targets": targets}, status)["detail"]


def test_before_any_job_ability_and_frequency_answer_and_say_so(api, bank):
    api.post("/v1/banks", {"id": "es", "language": "es"})
    words = ["casa", "perro", "ventana", "almuerzo", "barcaza", "cohecho"]
    api.upload("/v1/banks/es/items/import", "\n".join(["item,word", *(f"{word},{word}" for word in words)]))
    api.upload("/v1/banks/es/responses/import", f"learner,{','.join(words)}\nweak,1,0,0,0,0,0\nstrong,1,1,1,1,1,0")
    api.stop_worker()
    targets = [{"word": word, "sentence": "El agua del acuífero."} for word in ("agua", "acuífero")]
    answer = api.post("/v1/banks/es/predictions", {"learners": ["weak", "strong"], "targets": targets})
    known = np.array(answer["probabilities"])
    assert (answer["source"], answer["version"]) == ("prior", None)
    assert (known[0] < known[1]).all()
    assert (known[:, 0] > known[:, 1] + 0.3).all()


def test_the_prior_uses_a_calibrated_item_where_there_is_one(api, bank):
    bank.answer(range(30), range(60))
    api.train("calibration", "words")
    assert np.corrcoef(bank.predict(CLASS, range(60)).mean(axis=0), -bank.world.difficulty[:60])[0, 1] > 0.85
    assert bank.predict(CLASS).mean() == pytest.approx(bank.world.known[:10, 60:].mean(), abs=0.1)
