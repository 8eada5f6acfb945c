import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from lexigauge.db.tables.learners import learners
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.service import get_bank
from lexigauge.features.calibration.scale import load_scale
from lexigauge.features.registry import service as registry
from lexigauge.features.registry.promotion import Decision
from tests.support.simulated_answers import answer_table, random_items, rmse, wide_csv
from tests.support.taking import make_bank

OPTIONS = "abcd"


def new_bank(api, language="es"):
    api.post("/v1/banks", {"id": "b", "language": language})


def add_answers(api, table, prefix="p", items=None):
    api.upload("/v1/banks/b/responses/import", wide_csv(table, prefix, items))


def calibrated(api, **options):
    api.train("calibration", "b", **options)
    return api.get("/v1/banks/b/calibration")


def column(calibration, name):
    return np.array([item[name] for item in calibration["items"]])


def flags(calibration):
    return {item["item"]: [flag["code"] for flag in item["flags"]] for item in calibration["items"] if item["flags"]}


def scale_of(api, *version):
    with api.database.read() as connection:
        return load_scale(connection, get_bank(connection, SYSTEM, "b"), *version)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def truth(api, random):
    """A bank of 20 items with 400 learners' answers."""
    items = random_items(random, 20)
    new_bank(api)
    add_answers(api, answer_table(random, random.normal(size=400), items))
    return items


@pytest.mark.storage
def test_the_job_matches_r_mirt(api, datasets):
    new_bank(api)
    api.upload("/v1/banks/b/responses/import", (datasets / "irt/sat12.csv").read_bytes())
    expected = json.loads((datasets / "irt/sat12_2pl.json").read_text())
    result = calibrated(api, prior="none")
    assert result["log_likelihood"] == pytest.approx(expected["loglik"], abs=0.01)
    found = {item["item"]: item for item in result["items"]}
    for item in expected["items"]:
        ours = found[item["item"]]
        assert (ours["discrimination"], ours["intercept"]) == pytest.approx((item["a"], item["d"]), abs=0.01)
        assert ours["difficulty"] == pytest.approx(item["b"], rel=0.01, abs=0.01)


@pytest.mark.parametrize("model", ["rasch", "1pl", "2pl", "3pl"])
def test_a_second_job_on_the_same_answers_changes_nothing(api, truth, model):
    first, second = calibrated(api, model=model), calibrated(api)
    assert (second["version"], second["model"], second["linked_items"]) == (first["version"] + 1, model, 20)
    for name in ("discrimination", "difficulty", "guessing"):
        assert column(second, name) == pytest.approx(column(first, name), abs=1e-4)


def test_what_cannot_succeed_is_refused_before_it_is_queued(api):
    new_bank(api)
    api.get("/v1/banks/b/calibration", expect=404)
    for options, cause in (({}, "no answers"), ({"model": "4pl"}, "model"), ({"model": "2pl", "guessing": 0.2}, "3pl")):
        refusal = api.post("/v1/jobs", {"kind": "calibration", "bank": "b", "options": options}, expect=422)
        assert cause in refusal["detail"]


def test_answers_to_deleted_items_are_left_out(api):
    new_bank(api)
    add_answers(api, np.array([[1, 0], [0, 1], [1, 1]]))
    api.delete("/v1/banks/b/items/i0")
    assert calibrated(api)["answers"] == 3
    api.delete("/v1/banks/b/items/i1")
    assert "no answers" in api.train("calibration", "b", expect="failed")["error"]
    assert api.get("/v1/banks/b/calibration")["items"] == []
    api.get("/v1/banks/b/dif", expect=422, by="age")


def test_a_stronger_cohort_leaves_earlier_abilities_where_they_were(api, truth, random):
    def abilities():
        return np.array([api.get(f"/v1/banks/b/learners/p{n}/report")["ability"]["theta"] for n in range(40)])

    first, before = calibrated(api), abilities()
    add_answers(api, answer_table(random, random.normal(1, 1, 400), truth), "q")
    second = calibrated(api)
    assert second["version"] > first["version"]
    assert second["ability_mean"] == pytest.approx(0.5, abs=0.1)
    assert np.abs(abilities() - before).mean() < 0.05
    assert (scale_of(api).prior_mean, scale_of(api).prior_sd) == pytest.approx((0, 1), abs=1e-3)


def test_a_trial_on_two_learners_does_not_fix_the_scale(api, random):
    items = random_items(random, 20)
    new_bank(api)
    add_answers(api, answer_table(random, np.array([-1.0, -0.8]), items))
    calibrated(api)
    add_answers(api, answer_table(random, random.normal(size=400), items), "q")
    assert rmse(column(calibrated(api), "difficulty"), items.difficulty) < 0.3


def test_an_older_version_can_be_loaded_and_rolled_back_to(api, truth, random):
    first = calibrated(api)
    add_answers(api, answer_table(random, random.normal(size=100), truth), "q")
    assert not np.allclose(column(calibrated(api), "difficulty"), column(first, "difficulty"))
    assert scale_of(api, first["version"]).items.difficulty == pytest.approx(column(first, "difficulty"))
    assert scale_of(api, None).provisional
    assert api.get("/v1/banks/b/calibration", version=first["version"]) == first
    api.post("/v1/models/rollback", {"kind": "calibration", "scope": "b"})
    assert scale_of(api).version_id == first["version"]


def test_a_clearly_worse_model_is_stored_but_not_made_active(api, random):
    items = replace(random_items(random, 20), discrimination=np.tile([0.5, 3.0], 10))
    new_bank(api)
    add_answers(api, answer_table(random, random.normal(size=500), items))
    first = calibrated(api)
    add_answers(api, answer_table(random, random.normal(size=600), items), "q")
    assert calibrated(api, model="1pl")["version"] == first["version"]


def test_provisional_difficulty_comes_from_the_best_source_there_is(api):
    new_bank(api)
    rows = (
        "item,word,rank,difficulty\ngiven,casa,9000,-0.7\nranked,casa,4000,\ncommon,casa,,\nrare,alfeñique,,\nbare,,,\n"
    )
    api.upload("/v1/banks/b/items/import", rows)
    scale = scale_of(api)
    difficulty = dict(zip(scale.item_ids, scale.items.difficulty, strict=True))
    assert (difficulty["given"], difficulty["ranked"], difficulty["bare"]) == (-0.7, 0, 0)
    assert difficulty["common"] < 0 < difficulty["rare"]
    assert scale.provisional
    assert api.get("/v1/banks/b/items/given/analysis")["provisional"]


def test_a_new_item_counts_little_and_graduates_with_its_answers(api, truth, random):
    calibrated(api)
    api.post("/v1/banks/b/items", {"id": "i20", "word": "alfeñique"})
    scale = scale_of(api)
    assert not scale.calibrated[-1]
    assert scale.difficulty_se[-1] > 2 * np.median(scale.difficulty_se)
    assert flags(api.get("/v1/banks/b/calibration")) == {"i20": ["few_answers"]}
    grown = truth[[*range(20), 0]]
    add_answers(api, answer_table(random, random.normal(size=150), grown), "q")
    assert not calibrated(api)["items"][-1]["provisional"]
    assert scale_of(api).items.difficulty[-1] == pytest.approx(truth.difficulty[0], abs=0.5)


@pytest.mark.pretrained
def test_the_job_predicts_a_new_english_items_difficulty_from_its_sentence(api, random):
    new_bank(api, "en")
    add_answers(api, answer_table(random, random.normal(size=40), random_items(random, 10)))
    rows = (
        "item,word,sentence\nx,harvest,The harvest was good this year.\ny,harvest,Surgeons harvest the graft first.\n"
    )
    api.upload("/v1/banks/b/items/import", rows)
    assert len(set(scale_of(api).items.difficulty[-2:])) == 1
    calibrated(api)
    assert len(set(scale_of(api).items.difficulty[-2:])) == 2


@pytest.fixture
def miskeyed(api, random):
    """Option a is right throughout, but the key of i0 says b."""
    items = random_items(random, 15, guessing=0.25)
    items.difficulty[0] = 0
    new_bank(api)
    keys = "".join(f"i{n},a|b|c|d,{'a' if n else 'b'}\n" for n in range(15))
    api.upload("/v1/banks/b/items/import", "item,options,answer\n" + keys)
    right = answer_table(random, random.normal(size=500), items)
    chosen = np.where(right == 1, 0, random.integers(1, 4, right.shape))
    rows = "".join(f"p{learner},i{item},{OPTIONS[choice]}\n" for (learner, item), choice in np.ndenumerate(chosen))
    api.upload("/v1/banks/b/responses/import", "learner,item,chosen\n" + rows)


@pytest.mark.storage
@pytest.mark.usefixtures("miskeyed")
def test_a_miskeyed_item_is_quarantined_until_its_key_is_mended(api):
    result = calibrated(api)
    assert flags(result) == {"i0": ["miskeyed"]}
    assert result["items"][0]["discrimination"] < 0
    analysis = api.get("/v1/banks/b/items/i0/analysis")
    assert analysis["status"] == "quarantined"
    assert "option 1" in analysis["status_reason"]
    assert max(analysis["options"], key=lambda use: use["mean_ability"])["option"] == "a"
    assert sum(use["answers"] for use in analysis["options"]) == 500
    assert sum(point["answers"] for point in analysis["observed"]) == pytest.approx(500, abs=1)
    assert not scale_of(api).selectable[0]
    assert not scale_of(api).scored[0]

    api.patch("/v1/banks/b/items/i0", {"answer": "a"})
    mended = scale_of(api)
    assert (mended.selectable[0], mended.scored[0], mended.calibrated[0]) == (True, True, False)
    result = calibrated(api)
    assert (flags(result), result["linked_items"]) == ({}, 14)


@pytest.mark.usefixtures("miskeyed")
def test_an_admins_release_outlasts_later_calibrations(api):
    calibrated(api, model="rasch")
    assert api.get("/v1/banks/b/items/i0")["status"] == "quarantined"
    api.as_role("teacher").post("/v1/banks/b/items/i0/decision", {"decision": "release"}, expect=403)
    api.post("/v1/banks/b/items/i0/decision", {"decision": "release"})
    assert calibrated(api)["items"][0]["status"] == "released"
    assert scale_of(api).selectable[0]
    api.post("/v1/banks/b/items/i1/decision", {"decision": "quarantine", "reason": "leaked"})
    assert not scale_of(api).selectable[1]


@pytest.mark.storage
@pytest.mark.usefixtures("miskeyed")
@pytest.mark.parametrize(("key", "status"), [("b", "quarantined"), ("a", "active")])
def test_an_admins_promotion_quarantines_unless_the_key_was_mended_since(api, monkeypatch, key, status):
    monkeypatch.setattr(registry, "decide", lambda *_, **__: Decision(False, "it is held back"))
    api.train("calibration", "b")
    assert api.patch("/v1/banks/b/items/i0", {"answer": key})["status"] == "active"
    [version] = api.get("/v1/models")["items"]
    api.post(f"/v1/models/{version['id']}/promote")
    assert api.get("/v1/banks/b/items/i0")["status"] == status


def test_few_answers_never_quarantine(api, random):
    table = answer_table(random, random.normal(size=15), random_items(random, 30))
    table[:, 0] = table[:, 1:].sum(axis=1) < np.median(table[:, 1:].sum(axis=1))
    new_bank(api)
    add_answers(api, table)
    assert flags(calibrated(api))["i0"] == ["miskeyed", "few_answers"]
    assert scale_of(api).selectable.all()


def test_each_sitting_has_an_ability_of_its_own(api, random):
    items, theta = random_items(random, 20), random.normal(size=300)
    new_bank(api)
    for date, gain in (("2026-01-10", -0.8), ("2026-06-10", 0.8)):
        api.upload(
            f"/v1/banks/b/responses/import?date={date}", wide_csv(answer_table(random, 0.6 * theta + gain, items))
        )
    result = calibrated(api)
    assert result["sittings"] == 600
    assert rmse(column(result, "discrimination"), items.discrimination) < 0.2


@pytest.mark.storage
def test_a_biased_item_is_told_apart_from_a_weaker_group(api, random):
    items = random_items(random, 20)
    biased = replace(items, difficulty=items.difficulty + 1.0 * (np.arange(20) == 3))
    new_bank(api)
    for language, mean, asked in (("es", 0.4, items), ("ko", -0.4, biased)):
        add_answers(api, answer_table(random, random.normal(mean, 1, 250), asked), language)
        with api.database.write() as connection:
            speakers = learners.update().where(learners.c.id.startswith(language))
            connection.execute(speakers.values(groups={"first_language": language}))
    calibrated(api)
    spanish, korean = api.get("/v1/banks/b/dif", by="first_language")["groups"]
    assert spanish["ability_mean"] - korean["ability_mean"] > 0.5
    assert [(item["item"], item["harder_by"] > 0) for item in korean["items"] if item["flagged"]] == [("i3", True)]
    assert '"age"' in api.get("/v1/banks/b/dif", expect=422, by="age")["detail"]


def test_calibrating_the_english_bank_moves_its_items_but_keeps_the_sizes(api, random):
    api.post("/v1/banks", {"id": "b", "language": "en"})
    api.upload("/v1/banks/b/items/import", (files("lexigauge.features.banks") / "english.csv").read_bytes())
    start = scale_of(api)
    truth = replace(start.items, difficulty=random.normal(start.items.difficulty, start.difficulty_se))
    form = np.sort(random.choice(len(truth), 120, replace=False))
    table = answer_table(random, random.normal(0.8, 0.6, 60), truth[form])
    add_answers(api, table, items=[start.item_ids[position] for position in form])

    def sizes():
        return np.array(
            [api.get(f"/v1/banks/b/learners/p{n}/report")["vocabulary_size"]["estimate"] for n in range(20)]
        )

    before, result, scale = sizes(), calibrated(api), scale_of(api)
    assert (result["model"], set(column(result, "guessing"))) == ("3pl", {0.25})
    assert result["ability_mean"] == pytest.approx(0.8, abs=0.25)
    errors = [rmse(known.items.difficulty[form], truth.difficulty[form]) for known in (start, scale)]
    assert errors[1] < 0.8 * errors[0]
    assert sizes().mean() == pytest.approx(before.mean(), rel=0.08)
    assert (scale.prior_mean, scale.prior_sd) == (start.prior_mean, start.prior_sd)


@pytest.mark.parametrize("blank", ["random", "dont_know"])
def test_sittings_that_show_no_knowledge_do_not_bend_a_ranked_bank(api, random, blank):
    def click(learners):
        marks = np.where(random.random((learners, 60)) < 0.25, "right", "wrong")
        marks = marks if blank == "random" else np.full(marks.shape, blank)
        rows = "".join(f"c{learner},i{item},{mark}\n" for (learner, item), mark in np.ndenumerate(marks))
        api.upload("/v1/banks/b/responses/import", "learner,item,outcome\n" + rows)

    make_bank(api, 60, "b", ranked=True)
    add_answers(api, answer_table(random, random.normal(0, 0.7, 100), scale_of(api).items))
    before = calibrated(api)
    click(15)
    after = calibrated(api)
    assert after["version"] > before["version"]
    assert after["ability_sd"] == pytest.approx(before["ability_sd"], rel=0.1)
    assert rmse(column(after, "difficulty"), column(before, "difficulty")) < 0.05


def test_py_irt_results_are_placed_on_the_banks_scale(api, truth):
    pytest.importorskip("py_irt")
    ours, theirs = calibrated(api), calibrated(api, engine="py-irt")
    assert (theirs["engine"], theirs["linked_items"]) == ("py-irt", 20)
    assert theirs["ability_sd"] == pytest.approx(1, abs=0.05)
    assert rmse(column(theirs, "difficulty"), column(ours, "difficulty")) < 0.15
    assert rmse(column(theirs, "discrimination"), column(ours, "discrimination")) < 0.2
