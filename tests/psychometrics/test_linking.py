from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from benchmarks import calibration_ranks, calibration_scale
from benchmarks.vocabulary_size import World
from lexigauge.psychometrics.calibration import CalibrationSettings, calibrate
from lexigauge.psychometrics.calibration.dif import GroupDifferences
from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.priors import Starts
from lexigauge.psychometrics.ranks import DISCRIMINATION
from tests.support.simulated_answers import random_items, sparse_answers


def test_a_stronger_cohort_moves_earlier_abilities_only_without_the_link():
    linked, unlinked = calibration_scale.cohort_movement(seed=0)
    assert linked < 0.05 < 0.3 < unlinked


def test_five_rounds_lower_the_item_error_and_keep_the_scale():
    rounds = calibration_scale.five_rounds(seed=0, items=100, learners=250)
    assert (rounds[-1, :2] < 0.9 * rounds[0, :2]).all()
    assert rounds[:, 2:].max() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_adaptive_data_alone_gives_unbiased_items(seed):
    assert calibration_scale.adaptive_bias(seed, learners=800) == pytest.approx((1, 1), abs=0.15)


@pytest.mark.parametrize("find", [calibration_scale.miskeyed, calibration_scale.drifting, calibration_scale.biased])
def test_planted_faults_are_found(find):
    found, false_alarms = calibration_scale.detection(find, seeds=8)
    assert found.mean() >= 0.9
    assert false_alarms.mean() <= 0.05


@pytest.mark.parametrize(
    ("options", "share"),
    [({"learners": 25}, 0.5), ({"learners": 100, "lure": True}, 0.8), ({"adaptive": True, "learners": 800}, 0.9)],
)
def test_a_wrong_key_that_few_choose_is_found_and_a_lure_is_not_taken_for_one(options, share):
    found, false_alarms = calibration_scale.detection(calibration_scale.miskeyed, seeds=4, **options)
    assert found.mean() >= share
    assert false_alarms.mean() <= 0.02


@pytest.mark.parametrize(
    ("harder_by", "error", "flagged"), [(0.38, 0.14, True), (0.38, 0.02, False), (0.5, 0.3, False)]
)
def test_a_difference_between_groups_is_flagged_unless_it_is_chance_or_surely_negligible(harder_by, error, flagged):
    values = np.array([[600], [harder_by], [error], [2 * ndtr(-harder_by / error)]])
    assert GroupDifferences(Population(), *values).flagged[0] == flagged


@pytest.mark.parametrize(("first", "second"), [("rasch", "2pl"), ("2pl", "rasch"), ("2pl", "3pl"), ("3pl", "2pl")])
def test_a_change_of_model_keeps_the_scale(first, second):
    random = np.random.default_rng(0)
    answers = sparse_answers(random, random.normal(size=1500), random_items(random, 30, guessing=0.1), 30)
    before = calibrate(answers, CalibrationSettings(first))
    after = calibrate(answers, CalibrationSettings(second), reference=before.reference)
    assert after.abilities.mean() == pytest.approx(before.abilities.mean(), abs=0.04)
    assert after.abilities.std() == pytest.approx(before.abilities.std(), rel=0.05)
    assert after.linked_items == 30


def test_a_ranked_bank_keeps_its_scale_while_only_its_unranked_items_have_answers():
    random = np.random.default_rng(0)
    truth, starts = random_items(random, 30), replace(Starts.unknown(60), on_rank_line=np.arange(60) >= 30)
    earlier, later = (
        replace(sparse_answers(random, random.normal(mean, 1, 400), truth, 30), item_ids=range(60)) for mean in (0, 1)
    )
    first = calibrate(earlier, starts=starts)
    second = calibrate(calibration_scale.joined(earlier, later), starts=starts, reference=first.reference)
    assert second.abilities[:400].mean() == pytest.approx(first.abilities.mean(), abs=0.1)


def test_a_ranked_banks_slope_is_not_flattened_by_sparse_adaptive_answers():
    """One fit's slope scatters by about 8%, so three are averaged. Taking the items as known gives about 1.4."""
    slopes = []
    for world in map(World, range(3)):
        theta = world.random.uniform(-1.8, 1, 600)
        answers = calibration_scale.adaptive_answers(world.random, theta, world.truth, world.pool, 40)
        result = calibrate(answers, CalibrationSettings("3pl"), starts=calibration_ranks.starts_of(world))
        slopes.append(np.median(result.items.discrimination))
        assert result.abilities.mean() == pytest.approx(theta.mean(), abs=0.1)
    assert np.mean(slopes) == pytest.approx(DISCRIMINATION, rel=0.15)


@pytest.mark.parametrize("steepness", [1, 2 / 3])
def test_calibration_improves_a_ranked_bank_and_keeps_its_sizes(steepness):
    _, item_error, bias, size_error, covered = calibration_ranks.grow(0, steepness, (25, 400), checked=150).T
    assert item_error[-1] < 0.95 * item_error[0]
    assert abs(bias[-1]) < 500
    assert size_error.max() < 1.2 * size_error[0]
    assert covered.min() > 0.8
