from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from benchmarks.calibration_accuracy import REFERENCES, gaps_to_r_mirt
from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.calibration import CalibrationSettings, ResponseMatrix, calibrate
from lexigauge.psychometrics.calibration.priors import Starts
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.response_model import probability_correct
from lexigauge.psychometrics.simulation import model_responder
from tests.support.simulated_answers import answer_table, random_items, rmse, sparse_answers

MODELS = ["rasch", "1pl", "2pl", "3pl"]


def simulated(learners, items, seed=0, guessing=0.0):
    random = np.random.default_rng(seed)
    truth = random_items(random, items, guessing)
    return answer_table(random, random.normal(size=learners), truth), truth


def fit(table, *settings, **options):
    return calibrate(ResponseMatrix.from_table(table), CalibrationSettings(*settings), **options)


def codes(result):
    return {item: [flag.code for flag in flags] for item, flags in enumerate(result.flags) if flags}


@pytest.mark.parametrize("name", REFERENCES)
def test_estimates_match_r_mirt(datasets, name):
    *absolute, relative_errors = gaps_to_r_mirt(datasets / "irt", name)
    assert max(absolute) < 0.01
    assert relative_errors < 0.05


def test_orev_has_its_published_kr20(datasets):
    answers = pl.read_csv(datasets / "vocabulary/orev/responses.csv")
    assert round(calibrate(ResponseMatrix.from_ids(*answers)).kr20, 2) == 0.78


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_20_gets_sensible_values(model, seed):
    result = fit(simulated(20, 30, seed)[0], model)
    assert result.converged
    assert np.abs(result.items.difficulty).max() < 7
    assert 0.1 < result.items.discrimination.min() <= result.items.discrimination.max() < 4.5


@pytest.mark.parametrize("learners", [2, 5, 20, 100])
def test_rasch_converges_on_two_items(learners):
    assert all(fit(simulated(learners, 2, seed)[0], "rasch").converged for seed in range(8))


@pytest.mark.parametrize("patterns", [[[1, 1], [0, 0]], [[1, 1], [0, 0], [1, 0]]])
def test_two_items_that_agree_show_a_wide_population_under_rasch(patterns):
    result = fit(patterns * 20, "rasch")
    assert result.converged
    assert 1.5 < result.scale.population.sd < 8


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.sampled_from([0, 1, np.nan])),
    st.sampled_from(MODELS),
    st.sampled_from(["weak", "none"]),
)
@pytest.mark.filterwarnings("error")
def test_any_table_with_an_answer_gives_finite_values_and_can_be_linked_to(table, model, prior):
    table[0, 0] = 1
    first = fit(table, model, prior)
    for result in (first, fit(np.vstack([table, table[::-1, ::-1]]), model, prior, reference=first.reference)):
        values = result.items.discrimination, result.items.difficulty, result.errors.difficulty, result.abilities
        assert all(np.isfinite(vector).all() for vector in (*values, result.log_likelihood, result.fit.rmsd))


def test_rows_and_columns_without_answers_change_nothing():
    table, _ = simulated(200, 10)
    padded = fit(np.pad(table, ((0, 50), (0, 1)), constant_values=np.nan), "2pl", "none")
    assert padded.items.difficulty[:10] == pytest.approx(fit(table, "2pl", "none").items.difficulty, abs=1e-3)
    assert padded.abilities[200:] == pytest.approx(0, abs=1e-3)
    assert codes(padded) == {10: ["few_answers"]}


@pytest.mark.parametrize("model", MODELS)
def test_everything_right_ranks_highest_and_1300_answers_do_not_underflow(model):
    table, _ = simulated(40, 1300)
    table[0], table[1] = 1, 0
    result = fit(table, model)
    assert (result.abilities.argmax(), result.abilities.argmin()) == (0, 1)
    assert np.isfinite(result.log_likelihood)
    assert (result.ability_errors > 0).all()


def test_two_runs_agree_whatever_the_order_of_the_answers():
    random = np.random.default_rng(0)
    answers = sparse_answers(random, random.normal(size=500), random_items(random, 100), 10)
    order = random.permutation(len(answers))
    shuffled = replace(
        answers, sitting=answers.sitting[order], item=answers.item[order], outcome=answers.outcome[order]
    )
    first = calibrate(answers).items.difficulty
    assert np.array_equal(calibrate(answers).items.difficulty, first)
    assert calibrate(shuffled).items.difficulty == pytest.approx(first, abs=1e-6)


def test_difficulty_is_where_the_curve_crosses_a_half_and_not_the_intercept():
    table, truth = simulated(4000, 15)
    items = fit(table).items
    assert rmse(items.difficulty, truth.difficulty) < 0.1
    assert np.diag(probability_correct(items.difficulty, items)) == pytest.approx(0.5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("prior", ["weak", "none"])
def test_a_miskeyed_item_is_flagged_and_never_clamped(model, prior):
    table, _ = simulated(300, 20)
    table[:, 4] = 1 - table[:, 4]
    result = fit(table, model, prior)
    assert codes(result)[4] == ["miskeyed"]
    assert result.flags[4][0].quarantine
    assert (result.items.discrimination[4] < 0) == (model in ("2pl", "3pl"))


def test_constant_rare_useless_and_misfitting_items_are_flagged():
    random = np.random.default_rng(0)
    theta = random.normal(size=1500)
    table = answer_table(random, theta, random_items(random, 30))
    table[:, 0], table[10:, 1], table[:, 2] = 1, np.nan, random.random(1500) < 0.5 + 0.03 * theta
    table[:, 3] = random.random(1500) < np.where((theta > -0.6) & (theta < 1), 0.9, 0.2)
    found = codes(fit(table))
    assert (found.pop(0), found.pop(2), found.pop(1)[-1], found.pop(3)[0]) == (
        ["constant"],
        ["weak"],
        "few_answers",
        "misfit",
    )
    assert not found


def test_approximate_standard_errors_describe_the_real_errors():
    random = np.random.default_rng(0)
    truth = random_items(random, 600)
    result = calibrate(sparse_answers(random, random.normal(size=8000), truth, 30))
    for name in ("discrimination", "difficulty"):
        z = (getattr(result.items, name) - getattr(truth, name)) / getattr(result.errors, name)
        assert 0.92 < np.mean(np.abs(z) < 1.96) < 0.98


def test_guessing_is_estimated_under_its_prior():
    table, _ = simulated(6000, 25, guessing=0.33)
    result = fit(table, "3pl")
    assert np.median(result.items.guessing) > 0.27
    assert np.isfinite(result.errors.guessing).all()


@pytest.mark.parametrize("settings", [("3pl", "weak", 0.25), ("2pl",)])
def test_abstaining_costs_no_ability(settings):
    random = np.random.default_rng(0)
    truth, theta = random_items(random, 40, guessing=0.25), np.tile(random.normal(size=1000), 2)
    answers = sparse_answers(random, theta, truth, 40)
    outcome = model_responder(theta, truth, random, np.repeat([0, 0.9], 1000))(answers.sitting, answers.item)
    assert (outcome == Outcome.DONT_KNOW).any()
    starts = replace(Starts.unknown(40), chance=np.full(40, 0.25))
    result = calibrate(replace(answers, outcome=outcome), CalibrationSettings(*settings), starts=starts)
    assert result.abilities[1000:].mean() == pytest.approx(result.abilities[:1000].mean(), abs=0.08)


@pytest.mark.parametrize(("items", "each"), [(20, 20), (200, 10)], ids=["dense", "sparse"])
def test_torch_tensors_give_what_numpy_gives(items, each):
    random = np.random.default_rng(0)
    answers = sparse_answers(random, random.normal(size=600), random_items(random, items), each)
    ours, torchs = (calibrate(answers, like=like) for like in (None, torch.empty(0)))
    assert torchs.log_likelihood == pytest.approx(ours.log_likelihood, abs=1e-3)
    assert torchs.items.difficulty == pytest.approx(ours.items.difficulty, abs=1e-3)
    assert torchs.errors.difficulty == pytest.approx(ours.errors.difficulty, rel=1e-2)
    assert torchs.abilities == pytest.approx(ours.abilities, abs=1e-3)


def test_progress_rises_and_can_cancel():
    table, shares = simulated(100, 10)[0], []
    fit(table, progress=lambda share, stage: shares.append(share))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        fit(table, progress=lambda share, stage: 1 / 0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ResponseMatrix.from_table([[0, 2]]), r"score \[0, 1\] is 2"),
        (lambda: ResponseMatrix.from_table([0, 1]), "a row per learner"),
        (lambda: ResponseMatrix.from_ids("ab", "xy", ["yes", "no"]), "not all numbers"),
        (lambda: ResponseMatrix.from_ids("ab", "xyz", [0, 1]), "differ in length"),
        (lambda: fit([[np.nan]]), "no answers"),
        (lambda: CalibrationSettings("4pl"), "use one of"),
        (lambda: CalibrationSettings("3pl", guessing=float("nan")), "between"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InvalidInputError, match=cause):
        call()
