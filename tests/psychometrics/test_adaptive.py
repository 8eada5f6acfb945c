from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.adaptive_tests import (
    DEFAULT_RULE,
    TO_PRECISION,
    covered,
    doubted,
    random_pool,
    run_clickers,
    run_learners,
)
from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.blueprint import make_blueprint
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.person_fit import Doubt, find_doubts
from lexigauge.psychometrics.response_model import information
from lexigauge.psychometrics.selection import SEEDING_RATE
from lexigauge.psychometrics.sittings import Answers, score_sittings
from lexigauge.psychometrics.stopping import Stop, StoppingRule


def test_the_first_item_is_the_most_informative_under_the_prior():
    pool = random_pool(300, 0.25)
    weighted = information(pool.model.grid, pool.model.items) @ np.exp(pool.model.log_prior[0])
    _, result = run_learners(AdaptiveTest(pool, StoppingRule(1), max_exposure=1), 1)
    assert result.shown[0, 0] == weighted.argmax()


@given(st.integers(1, 30), st.integers(1, 40), st.integers(0, 1000), st.sampled_from([None, 0.05, 1.0]))
def test_no_item_is_asked_twice_and_none_that_is_barred(size, length, seed, cap):
    random = np.random.default_rng(seed)
    selectable, seeded = random.random((2, size)) < 0.7
    pool = replace(random_pool(size, 0.25, seed), selectable=selectable, seeded=seeded)
    _, result = run_learners(AdaptiveTest(pool, StoppingRule(length), max_exposure=cap), 9)
    for shown in result.shown:
        asked = shown[shown >= 0]
        assert len(set(asked)) == len(asked) == min(length, selectable.sum())
        assert selectable[asked].all()
    assert set(result.stop) == {Stop.LENGTH if length <= selectable.sum() else Stop.BANK_EXHAUSTED}


def test_exposure_stays_under_a_quarter_for_few_more_items():
    pool = random_pool(1000, 0.0)
    _, plain = run_learners(AdaptiveTest(pool, TO_PRECISION, max_exposure=1), 1500)
    _, capped = run_learners(AdaptiveTest(pool, TO_PRECISION), 1500)
    assert capped.exposure_rates(1000).max() <= 0.25 < plain.exposure_rates(1000).max()
    assert capped.lengths.mean() <= 1.15 * plain.lengths.mean()
    assert capped.se[capped.stop == Stop.PRECISION].max() <= 0.3


@pytest.mark.parametrize("guessing", [0.0, 0.25])
def test_intervals_cover_and_random_clickers_are_found(guessing):
    test = AdaptiveTest(random_pool(1000, guessing), DEFAULT_RULE)
    theta, honest = run_learners(test, 1000)
    assert 0.93 <= covered(theta, honest).mean() <= 0.97
    assert doubted(test.pool.model, honest).mean() <= 0.05
    assert doubted(test.pool.model, run_clickers(test, 200)).mean() >= 0.9


def test_a_test_of_fixed_length_finds_clickers_within_that_length():
    test = AdaptiveTest(random_pool(1000, 0.0), StoppingRule(30))
    clickers = run_clickers(test, 300)
    assert set(clickers.lengths) == {30}
    assert doubted(test.pool.model, clickers).mean() >= 0.9


def test_two_runs_with_one_seed_agree():
    test = AdaptiveTest(random_pool(100, 0.25), DEFAULT_RULE)
    assert np.array_equal(run_learners(test, 30)[1].theta, run_learners(test, 30)[1].theta)


def test_a_cut_score_ends_clear_cases_early_and_rightly():
    theta, result = run_learners(AdaptiveTest(random_pool(500, 0.0), StoppingRule(40, cut_score=0.5)), 400)
    decided = result.stop == Stop.DECISION
    assert np.mean(((result.theta > 0.5) == (theta > 0.5))[decided]) > 0.95
    assert result.lengths[abs(theta - 0.5) > 1].mean() < result.lengths[abs(theta - 0.5) < 0.2].mean() / 2


def test_new_items_are_seeded_at_a_small_rate_and_evenly():
    new = np.arange(400) < 20
    pool = replace(random_pool(400, 0.0), seeded=new, reserved=new)
    rates = run_learners(AdaptiveTest(pool, StoppingRule(20)), 600)[1].exposure_rates(400)
    assert rates[new].sum() / 20 == pytest.approx(SEEDING_RATE, rel=0.25)
    assert np.count_nonzero(rates[new]) >= 10


def test_a_small_bank_keeps_every_item_in_use_unless_tests_are_short_or_control_is_off():
    def least_shown(length, **control):
        test = AdaptiveTest(random_pool(40, 0.25), StoppingRule(length), **control)
        return run_learners(test, 600)[1].exposure_rates(40).min()

    assert least_shown(18) > 0.02
    assert least_shown(18, max_exposure=1) == least_shown(8) == 0


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(1, 30))
def test_each_group_is_within_one_item_of_its_share(parts, length):
    shares = {str(group): part / sum(parts) for group, part in enumerate(parts)}
    blueprint = make_blueprint(shares, {name: np.arange(200) % 6 == int(name) for name in shares}, 200)
    _, result = run_learners(AdaptiveTest(random_pool(200, 0.0), StoppingRule(length), blueprint), 3)
    for shown in result.shown:
        counts = np.bincount(shown % 6, minlength=len(parts))
        assert np.abs(counts - length * np.array(list(shares.values()))).max() < 1


def test_impossible_blueprints_are_refused():
    members = {"noun": np.arange(30) < 27, "verb": np.arange(30) >= 27}
    with pytest.raises(InvalidInputError, match=r"add up to 0\.7"):
        make_blueprint({"noun": 0.5, "verb": 0.2}, members, 30)
    with pytest.raises(InvalidInputError, match='"verb" needs 5 of 10 items, but the bank has 3'):
        make_blueprint({"noun": 0.5, "verb": 0.5}, members, 30).require_possible(np.ones(30, bool), 10)


def doubts_of(model, outcomes, seconds):
    answers = Answers(np.zeros(len(outcomes), int), np.arange(len(outcomes)), outcomes.astype(int), 1)
    log_likelihood = answers.log_likelihood(model)
    theta = score_sittings(model, log_likelihood, np.zeros(1, int)).theta
    found = find_doubts(model, answers, log_likelihood, theta, np.full(len(outcomes), seconds))
    return {doubt for doubt, raised in found.items() if raised[0]}


def test_misfit_and_rapid_guessing_are_told_from_honest_answers():
    model = random_pool(40, 0.0).model
    easy = model.items.difficulty < 0.3
    assert doubts_of(model, easy, 4.0) == set()
    assert doubts_of(model, easy, 0.4) == {Doubt.RAPID_GUESSING}
    assert Doubt.MISFIT in doubts_of(model, ~easy, 4.0)
    assert doubts_of(model, np.full(40, Outcome.DONT_KNOW), 0.4) == set()
