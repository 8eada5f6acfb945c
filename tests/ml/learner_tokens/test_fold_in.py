import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from lexigauge.kit.metrics import calibration_error, log_losses
from lexigauge.ml.learner_tokens import fold_in
from lexigauge.ml.learner_tokens.answers import Answers
from lexigauge.ml.learner_tokens.components import principal_components
from lexigauge.ml.learner_tokens.fold_in import coordinates


@given(st.integers(0, 1000), st.integers(1, 200), st.sampled_from([0, 0.25]), st.floats(0, 1), st.floats(-6, 6))
def test_the_mode_is_the_one_that_a_general_optimiser_finds(seed, count, guessing, share, easiness):
    random = np.random.default_rng(seed)
    terms = random.normal([easiness, 1, 0], [2, 0.3, 0.3], (count, 3))
    answers = Answers.of([], np.zeros(count), np.arange(count), random.random(count) < share, guessing, 0.7)

    def cost(z):
        known = expit(terms[:, 0] + terms[:, 1:] @ z)
        right, wrong = answers.chance_correct(known), 1 - known
        return -0.7 * np.log(np.where(answers.correct, right, wrong)).sum() + z @ z / 2

    [found] = coordinates(answers, terms)
    assert cost(found) < minimize(cost, found).fun + 0.02


def test_learners_are_fitted_apart_whatever_the_chunks(monkeypatch):
    random = np.random.default_rng(0)
    terms = random.normal(size=(20, 4))
    answers = Answers.of([], random.choice([0, 1, 4, 6], 200), random.integers(20, size=200), random.random(200) < 0.5)
    together = coordinates(answers, terms)
    assert not together[[2, 3, 5]].any()
    monkeypatch.setattr(fold_in, "_GROUPS_AT_ONCE", 2)
    assert coordinates(answers, terms) == pytest.approx(together, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_higher_first_component_means_more_words_known(sign):
    vectors = np.random.default_rng(0).normal(0, [3, 1], (200, 2))
    components, loadings = principal_components(vectors, lambda some: some @ [[sign, sign], [0.5, -0.5]])
    assert np.corrcoef(components.scores(vectors)[:, 0], sign * vectors[:, 0])[0, 1] > 0.99
    assert components.explained == pytest.approx([0.9, 0.1], abs=0.03)
    assert sorted(loadings[1]) == pytest.approx([-0.5, 0.5], abs=0.1)


def test_scores_match_values_worked_by_hand():
    correct, chance = np.array([1, 0, 1, 1.0]), np.array([0.25, 0.25, 1.0, 0.9])
    assert calibration_error(correct, chance) == pytest.approx((0.5 + 0.1) / 4)
    assert log_losses(correct, chance) == pytest.approx(-np.log([0.25, 0.75, 1, 0.9]))
