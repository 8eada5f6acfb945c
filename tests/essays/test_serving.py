import shutil
import unicodedata

import numpy as np
import pytest

from lexigauge.features.registry.promotion import FEWEST_UNITS
from lexigauge.ml.essay_order.corpus import Essay
from lexigauge.ml.essay_order.description import shipped_models
from tests.essays import writers

EARLY, LATE = writers.early_and_late()


def order(api, *essays, language="pt", expect=None):
    return api.post("/v1/essays/order", {"language": language, "essays": essays}, expect)


def writing(api, learner="w0-0"):
    (history,) = api.get(f"/v1/learners/{learner}/writing")
    return history, [essay["score"] for essay in history["essays"]]


def test_the_order_is_the_same_however_the_essays_are_sent(trained):
    longer = f"{LATE} {LATE.capitalize()}"
    found, swapped = order(trained, longer, EARLY), order(trained, EARLY, longer)
    assert (found["order"], swapped["order"]) == ([1, 0], [0, 1])
    assert found["probability"] == swapped["probability"] > 0.8
    assert "under 50 words, this is only rough. Essay 2 probably came before essay 1" in found["summary"]
    assert found["changes"][0]["description"] == "Longer: from 30 to 60 words."

    middle = writers.write(0.5, np.random.default_rng(5))
    three = order(trained, middle, longer, EARLY)
    assert three["order"] == [2, 0, 1]
    assert three["scores"][1:] == found["scores"]


def test_an_essay_in_another_language_is_pointed_out(trained):
    english = "When I was little my grandparents always took us to the seaside during the holidays."
    assert order(trained, EARLY, english)["summary"].startswith('Do not trust this: essay 2 seems not to be in "pt"')


def test_the_same_essay_saved_two_ways_is_a_toss_up(trained):
    text = f"Não é difícil. {EARLY}"
    found = order(trained, text, unicodedata.normalize("NFD", text).replace(" ", "\r\n"))
    assert (found["probability"], found["toss_up"]) == (0.5, True)
    assert "toss-up" in found["summary"]


@pytest.mark.parametrize(
    ("essays", "fault"),
    [
        ([EARLY], "at least 2"),
        ([EARLY] * 51, "at most 50"),
        ([EARLY, ""], "essays.1: the text is too short"),
        ([EARLY, "1 2 3 4 5 6 7 8 9 10 11 ..."], "too short"),
        ([EARLY, "a " * 60_000], "at most 100000"),
        ([EARLY, LATE + "\u0301\u0316" * 40_000], "accents on one letter"),
        (["ab " * 30_000] * 6, "in all"),
        ([EARLY, LATE], 'no essay model for "pt"; to train one'),
        (["我每天早上七点起床，然后和朋友一起去学校学习中文。"] * 2, "no essay model"),
    ],
)
def test_refusals_name_their_cause(api, essays, fault):
    assert fault in order(api, *essays, expect=422)["detail"]


def test_a_job_that_cannot_succeed_is_refused(api):
    assert "no essays" in api.post("/v1/jobs", {"kind": "essay_order"}, expect=422)["detail"]
    writers.upload(api, writers.dated_essays(2))
    assert "too few" in api.post("/v1/jobs", {"kind": "essay_order"}, expect=422)["detail"]


def test_levels_alone_train_a_model_that_says_so(api, encoder):
    random = np.random.default_rng(0)
    writers.upload(api, [Essay(writers.write(n % 2 * 0.8, random), level=("A2", "B1")[n % 2]) for n in range(30)])
    api.train("essay_order", encoder=encoder)
    found = order(api, LATE, EARLY)
    assert (found["order"], found["learned"]) == ([1, 0], "level")
    assert "level, not time" in found["summary"]


@pytest.mark.storage
def test_writing_scores_rise_and_outlast_the_worker_and_the_model(trained, encoder):
    history, scores = writing(trained)
    assert scores == sorted(scores)
    assert (history["pending"], history["outdated"]) == (0, False)

    trained.train("essay_order", encoder=encoder, seed=1)
    trained.stop_worker()
    trained.post("/v1/essays", {"language": "pt", "text": LATE, "learner": "w0-0", "written": "2025-01-01"})
    history, later_scores = writing(trained)
    assert later_scores == [*scores, None]
    assert (history["pending"], history["outdated"]) == (1, True)
    order(trained, EARLY, LATE, expect=503)


def test_a_worse_version_waits_and_can_be_promoted_and_rolled_back(api, encoder):
    writers.upload(api, writers.dated_essays(60))
    good = api.train("essay_order", encoder=encoder)["version"]
    poor = api.train("essay_order", encoder=encoder, recipe="pair", epochs=1, learning_rate=1e-7, batch_size=64)
    version = api.get(f"/v1/models/{poor['version']}")
    assert "clearly worse" in version["decision"]
    assert api.get(f"/v1/models/{good}")["metrics"]["accuracy"] > 0.9
    _, scores = writing(api)

    api.post(f"/v1/models/{version['id']}/promote")
    found, swapped = order(api, EARLY, LATE), order(api, LATE, EARLY)
    assert (found["version"], found["scores"]) == (version["id"], swapped["scores"][::-1])
    assert sum(writing(api)[1]) == pytest.approx(0)

    api.post("/v1/models/rollback", {"kind": "essay_order", "scope": "pt"})
    assert writing(api)[1] == scores


def test_too_little_unseen_data_leaves_the_shipped_model_in_place(api, encoder):
    writers.upload(api, writers.dated_essays(4), language="es")
    version = api.get(f"/v1/models/{api.train('essay_order', encoder=encoder)['version']}")
    assert not version["active"]


def test_a_version_is_stored_though_the_model_in_use_cannot_be_loaded(api, encoder, tmp_path, monkeypatch):
    shipped = shutil.copytree(shipped_models()["es"], tmp_path / "shipped")
    (shipped / "encoder").mkdir()  # read as a kept encoder whose files are gone
    monkeypatch.setattr("lexigauge.features.essays.tasks.shipped_models", lambda: {"es": shipped})
    writers.upload(api, writers.dated_essays(60), language="es")
    version = api.get(f"/v1/models/{api.train('essay_order', encoder=encoder)['version']}")
    assert version["metrics"]["held_out_learners"] >= FEWEST_UNITS  # so a comparison was tried
    assert not version["active"]

    api.post(f"/v1/models/{version['id']}/promote")
    assert order(api, LATE, EARLY, language="es")["order"] == [1, 0]


@pytest.mark.parametrize(("learners", "verdict"), [(4, "not run: too few"), (30, "unseen learners)")])
def test_a_version_says_what_came_of_fine_tuning(api, encoder, learners, verdict):
    writers.upload(api, writers.dated_essays(learners))
    job = api.train("essay_order", encoder=encoder, fine_tune=True, epochs=1)
    assert verdict in api.get(f"/v1/models/{job['version']}")["metrics"]["fine_tuning"]


def test_a_version_outlasts_the_folder_of_its_encoder(api, encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "own-encoder")
    writers.upload(api, writers.dated_essays(12))
    api.train("essay_order", encoder=str(folder))
    shutil.rmtree(folder)
    assert order(api, LATE, EARLY)["order"] == [1, 0]


def test_the_shipped_models_are_small():
    assert set(shipped_models()) == {"es", "it"}
    assert sum(file.stat().st_size for folder in shipped_models().values() for file in folder.iterdir()) < 2_000_000


@pytest.mark.pretrained
def test_the_shipped_spanish_model_orders_essays_with_no_training(api):
    beginner = "Me gusta la playa. La playa es muy bonito. Yo tengo dos hermano. Mi familia es grande y simpatico."
    advanced = (
        "Cuando era niña, siempre esperaba que mis abuelos nos llevaran a la costa, aunque nunca aprendí a nadar. "
        "Si hubiera sabido cuánto los echaría de menos, les habría agradecido aquellos veranos inolvidables."
    )
    found = order(api, advanced, beginner, language="es-MX")
    assert (found["order"], found["version"], found["toss_up"]) == ([1, 0], None, False)


@pytest.mark.pretrained
def test_a_version_that_beats_the_shipped_model_replaces_it(api, encoder):
    writers.upload(api, writers.dated_essays(60, backwards=True), language="es")
    version = api.get(f"/v1/models/{api.train('essay_order', encoder=encoder)['version']}")
    assert "clearly better" in version["decision"]
    assert order(api, EARLY, LATE, language="es")["order"] == [1, 0]
