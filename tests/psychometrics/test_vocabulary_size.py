import numpy as np
import pytest

from benchmarks.vocabulary_size import World, compare_designs, guessers_and_abstainers, sizes_without_knowledge
from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.sittings import Answers
from lexigauge.psychometrics.vocabulary_size import Size, SizeModel


def pooled(worlds, **truth):
    runs = [compare_designs(World(seed, **truth), 150) for seed in range(worlds)]
    return [{name: np.concatenate([run[part][name] for run in runs]) for name in runs[0][part]} for part in (0, 1)]


def test_adaptive_tests_are_as_good_as_longer_fixed_ones():
    """The bounds leave room for the noise of 600 learners; the benchmark has the figures."""
    errors, covers = pooled(4)
    rms = {name: np.sqrt(np.mean(values**2)) for name, values in errors.items()}
    assert rms["30 adaptive"] < 0.72 * rms["60 fixed, count x multiplier"]
    assert rms["40 adaptive"] < 1.08 * rms["60 fixed"]
    assert 0.85 <= covers["40 adaptive"].mean() <= 0.965


@pytest.mark.parametrize("steepness", [2 / 3, 4 / 3])
def test_intervals_survive_a_slope_that_is_a_third_off(steepness):
    assert pooled(3, steepness=steepness)[1]["40 adaptive"].mean() >= 0.8


def test_knowing_nothing_gives_a_small_size():
    abstaining, *guessing = sizes_without_knowledge(World(0), 30).values()
    assert abstaining.max() < 500
    assert all(np.median(sizes) < 1500 for sizes in guessing)


@pytest.mark.parametrize("size", [1000, 4000])
def test_guessers_and_abstainers_get_the_same_size(size):
    guessers, abstainers = np.mean([guessers_and_abstainers(World(seed), size, 80) for seed in range(4)], axis=0)
    assert guessers == pytest.approx(abstainers, rel=0.1)


def test_size_rises_smoothly_with_ability_between_the_grids_nodes():
    model = World(0).pool.model
    size_model = SizeModel(model, ranks.RankCurve(slope_uncertainty=0.06), np.ones(len(model.items), bool))
    theta, nothing = np.linspace(0, 0.3, 16), np.empty(0, int)
    log_prior = model.log_tendency_prior - ((model.grid - theta[:, None, None]) / 0.2) ** 2 / 2
    sizes = size_model.sizes(Answers(nothing, nothing, nothing, len(theta)), log_prior)
    steps = np.diff([size.estimate for size in sizes])
    assert steps == pytest.approx(steps.mean(), rel=0.3)


@pytest.mark.parametrize(("length", "lemmas"), [(40, 1), (20_000, 10)])
def test_single_precision_hardly_moves_a_size(length, lemmas, monkeypatch):
    world = World(0)
    sitting, position = np.repeat(np.arange(8), length), world.random.integers(1000, size=8 * length)
    respond = world.learners(np.linspace(1000, 15_000, 8), np.linspace(0, 1, 8))
    answers = Answers(sitting, position, respond(sitting, position), 8)
    single, in_double = world.score(answers), Answers.log_likelihood
    monkeypatch.setattr(Answers, "log_likelihood", lambda self, model, slope, _: in_double(self, model, slope))
    assert np.abs(single - world.score(answers)).max() <= lemmas


def test_the_curve_follows_the_bank_onto_another_scale():
    rank = np.arange(10.0, 20_000, 20)
    difficulty, ones = ranks.difficulty_from_rank(rank), np.ones(len(rank))
    curve = ranks.fit_rank_curve(rank, ranks.DISCRIMINATION * ones, difficulty, ranks.SCATTER * ones)
    moved = ranks.fit_rank_curve(rank, ranks.DISCRIMINATION * ones / 2, 2 * difficulty + 1, 2 * ranks.SCATTER * ones)
    assert vars(curve) == pytest.approx(vars(ranks.RankCurve()))
    assert moved.probability_known(2.0, rank) == pytest.approx(curve.probability_known(0.5, rank), abs=0.01)


@pytest.mark.parametrize(
    ("mastery", "level"),
    [([0.2] * 20, "A1"), ([0.52] * 5, "A2"), ([0.7] * 9, "B2"), ([0.95] * 5, "C2"), ([1] * 4, None)],
)
def test_the_cefr_level_rests_on_the_first_five_bands(mastery, level):
    assert Size(0, 0, 0, np.array(mastery)).english_cefr_level == level
