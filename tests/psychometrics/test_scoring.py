import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Ability, ScoringModel, ability_weights
from lexigauge.psychometrics.simulation import model_responder
from lexigauge.psychometrics.sittings import Answers, change_between, score_sittings


def model_of(difficulties, slopes=1.5, guessing=0.0):
    slopes, difficulties, guessing = np.broadcast_arrays(slopes, np.array(difficulties, float), guessing)
    return ScoringModel(ItemParameters(slopes, difficulties, guessing), np.full(len(difficulties), 0.25))


def score(model, outcomes):
    log_likelihood = model.log_likelihood(np.arange(len(outcomes)), np.array(outcomes, int)).sum(axis=0)
    theta, se = model.estimate(ability_weights(model.log_prior[None] + log_likelihood))
    return Ability(theta.item(), se.item())


def everyone_answers_everything(respond, learners, items):
    sitting, position = np.repeat(np.arange(learners), items), np.tile(np.arange(items), learners)
    return Answers(sitting, position, respond(sitting, position), learners)


answered_items = st.lists(
    st.tuples(st.floats(-8, 8), st.floats(0.2, 4), st.sampled_from(list(Outcome))), min_size=1, max_size=40
)
guessing_floors = st.sampled_from([0.0, 0.25])


@pytest.mark.parametrize("guessing", [0.0, 0.25])
def test_matches_numerical_integration(guessing):
    difficulties, outcomes = np.array([-1.0, 0.2, 0.7, 2.0]), np.array([1, 1, 0, 1])

    def density(theta):
        right = guessing + (1 - guessing) * expit(1.5 * (theta - difficulties))
        return norm.pdf(theta) * np.prod(np.where(outcomes, right, 1 - right))

    total, first, second = (quad(lambda t, power=power: t**power * density(t), -9, 9)[0] for power in range(3))
    expected = first / total, np.sqrt(second / total - (first / total) ** 2)
    assert score(model_of(difficulties, guessing=guessing), outcomes) == pytest.approx(expected, abs=1e-5)


@given(answered_items, guessing_floors)
def test_everything_right_ranks_highest(answered, guessing):
    difficulties, slopes, outcomes = zip(*answered, strict=True)
    model = model_of(difficulties, slopes, guessing)
    perfect = score(model, [Outcome.RIGHT] * len(outcomes)).theta
    assert perfect > score(model, [Outcome.WRONG] * len(outcomes)).theta
    assert perfect >= score(model, np.minimum(outcomes, 1) * (np.array(outcomes) < 2)).theta - 1e-9


@given(answered_items, guessing_floors, st.floats(-8, 40))
def test_a_wrong_answer_never_raises_ability_however_hard_the_item(answered, guessing, difficulty):
    difficulties, slopes, outcomes = zip(*answered, strict=True)
    model = model_of([*difficulties, difficulty], [*slopes, 2.0], guessing)
    assert score(model, [*outcomes, Outcome.WRONG]).theta <= score(model, outcomes).theta + 1e-9


@pytest.mark.parametrize("length", [1300, 20_000])
@pytest.mark.parametrize("guessing", [0.0, 0.25])
def test_thousands_of_answers_do_not_underflow(length, guessing):
    random = np.random.default_rng(0)
    model = model_of(random.normal(size=length), guessing=guessing)
    outcomes = model_responder(np.array([0.83]), model.items, random)(np.zeros(length, int), np.arange(length))
    theta, se = score(model, outcomes)
    assert 0.03 < se < 0.08
    assert abs(theta - 0.83) < 3 * se


@pytest.mark.parametrize("guessing", [0.0, 0.25])
def test_skips_and_time_outs_score_as_not_knowing(guessing):
    model = model_of([0, 0.5, 0], guessing=guessing)
    abstained = score(model, [1, 0, Outcome.DONT_KNOW])
    assert score(model, [1, 0, Outcome.SKIPPED]) == score(model, [1, 0, Outcome.TIMED_OUT]) == abstained
    assert abstained.theta < score(model, [1, 0]).theta


@pytest.mark.parametrize("fitted_guessing", [0.0, 0.25])
def test_an_abstainer_scores_no_lower_than_an_equally_able_guesser(fitted_guessing):
    random = np.random.default_rng(1)
    difficulties = np.linspace(-2, 2, 60)
    truth, model = model_of(difficulties, guessing=0.25), model_of(difficulties, guessing=fitted_guessing)
    means = []
    for abstention in (0.0, 1.0):
        answers = everyone_answers_everything(model_responder(np.zeros(400), truth.items, random, abstention), 400, 60)
        means.append(score_sittings(model, answers.log_likelihood(model), np.arange(400)).theta.mean())
    assert means[1] == pytest.approx(means[0], abs=0.07)


def test_the_link_hardly_holds_back_a_learner_who_improves():
    random = np.random.default_rng(2)
    model = model_of(np.linspace(-2.5, 2.5, 50))
    respond = model_responder(np.tile([-1.0, 1.0], 200), model.items, random)
    log_likelihood = everyone_answers_everything(respond, 400, 50).log_likelihood(model)
    scores = score_sittings(model, log_likelihood, np.repeat(np.arange(200), 2))
    assert scores.theta[1::2].mean() > 0.8
    assert np.array_equal(scores.theta[::2], scores.theta_alone[::2])


def test_one_more_right_answer_builds_on_the_sitting_before():
    model = model_of(np.linspace(-2, 3, 31))
    outcomes = np.append(np.arange(30) < 24, 1).astype(int)
    answers = Answers((np.arange(31) == 30).astype(int), np.arange(31), outcomes, 2)
    scores = score_sittings(model, answers.log_likelihood(model), np.zeros(2, int))
    assert scores.theta[1] > scores.theta[0] > 1.3


@pytest.mark.parametrize(("gain", "fewest", "most"), [(0.0, 0.01, 0.07), (1.5, 0.85, 1.0)])
def test_change_exceeds_error_when_it_is_real(gain, fewest, most):
    random = np.random.default_rng(3)
    model = model_of(np.linspace(-3, 3, 70))
    theta = (random.normal(-gain / 2, 0.8, (500, 1)) + np.array([0, gain])).ravel()
    answers = everyone_answers_everything(model_responder(theta, model.items, random), 1000, 70)
    scores = score_sittings(model, answers.log_likelihood(model), np.repeat(np.arange(500), 2))
    alone = list(map(Ability, scores.theta_alone, scores.se_alone))
    assert fewest <= np.mean([change.exceeds_error for change in map(change_between, alone[::2], alone[1::2])]) <= most
