"""Simulated learners on the built-in bank, with the defaults."""

import numpy as np
import pytest

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.built_in import install_english_bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.sessions.rules import adaptive_test, settle_rules
from lexigauge.features.sessions.schemas import SessionOptions
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.ranks import RankCurve
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.simulation import model_responder, simulate
from tests.support.taking import answer, start


@pytest.fixture
def english(api):
    install_english_bank(api.database)
    with api.database.read() as connection:
        return load_instrument(connection, get_bank(connection, SYSTEM, "english"))


def size_of_one_who(api, learner, pick):
    state = start(api, learner, "english")
    while state["item"]:
        state = answer(api, state, choice=pick(state["item"]["options"]))
    assert state["provisional"]
    return state["result"]["vocabulary_size"]["estimate"]


def test_knowing_nothing_gives_a_small_size(api, english):
    assert size_of_one_who(api, "abstainer", lambda options: None) < 500
    longest = [size_of_one_who(api, str(n), lambda options: options.index(max(options, key=len))) for n in range(5)]
    assert np.median(longest) < 1500


def simulate_class(api, english, learners):
    """Their true sizes, and a function that reads their reported estimates, lows and highs."""
    random, scale = np.random.default_rng(0), english.scale
    truth = ItemParameters(scale.items.discrimination, random.normal(scale.items.difficulty, 0.5), scale.items.guessing)
    theta = random.uniform(-1.8, 1.0, learners)
    true = RankCurve().probability_known(theta, np.arange(10, 20_000, 20)).sum(axis=1) * 20
    test = adaptive_test(english, settle_rules(english, SessionOptions()))
    answers = simulate(test, learners, model_responder(theta, truth, random, random.random(learners)), random).answers
    rows = [
        f"p{learner},{english.items[position].id},{Outcome(outcome).name.lower()}"
        for learner, position, outcome in zip(answers.sitting, answers.position, answers.outcome, strict=True)
    ]
    api.upload("/v1/banks/english/responses/import", "\n".join(["learner,item,outcome", *rows]))
    api.post("/v1/classes", {"id": "all", "learners": [f"p{n}" for n in range(learners)]})

    def sizes():
        by_id = {row["learner"]: row for row in api.get("/v1/banks/english/classes/all/report")["learners"]}
        found = [by_id[f"p{n}"]["vocabulary_size"] for n in range(learners)]
        return [np.array([size[name] for size in found]) for name in ("estimate", "low", "high")]

    return true, sizes


def test_calibrating_on_one_class_leaves_its_sizes(api, english):
    _, sizes = simulate_class(api, english, 25)
    before, _, _ = sizes()
    api.train("calibration", "english")
    assert sizes()[0].mean() == pytest.approx(before.mean(), rel=0.02)


def test_calibration_keeps_sizes_in_lemmas(api, english):
    true, sizes = simulate_class(api, english, 600)
    before, _, _ = sizes()
    api.train("calibration", "english")
    after, low, high = sizes()
    assert not np.array_equal(before, after)
    assert before.mean() == pytest.approx(true.mean(), rel=0.08)
    assert after.mean() == pytest.approx(true.mean(), rel=0.08)
    assert np.mean((low <= true) & (true <= high)) >= 0.85
