import numpy as np
import pytest

from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.calibration import ResponseMatrix
from lexigauge.psychometrics.senses import (
    compare_methods,
    contrast_senses,
    hold_out_block,
    irt_predictions,
    signed_rank_test,
)
from tests.senses.simulated import simulate_study


def test_the_signed_rank_test_is_exact_and_two_sided():
    assert signed_rank_test(np.arange(1.0, 7)).p_value == pytest.approx(2 / 2**6)
    assert signed_rank_test(-np.arange(1.0, 7)).lower == 6
    assert signed_rank_test(np.zeros(5)).p_value == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_effect_is_found(seed):
    study = simulate_study(planted=True, seed=seed)
    contrast = contrast_senses(study.responses, study.pairs)
    assert contrast.difficulty.p_value < 0.01
    assert contrast.difficulty.median_difference == pytest.approx(1.8, abs=0.5)
    assert contrast.discrimination.p_value < 0.01
    assert contrast.discrimination.median_difference < 0


def test_with_no_effect_false_alarms_are_as_rare_as_promised():
    studies = [simulate_study(planted=False, seed=seed) for seed in range(40)]
    contrasts = [contrast_senses(study.responses, study.pairs) for study in studies]
    assert sum(contrast.difficulty.p_value < 0.05 for contrast in contrasts) <= 5
    assert sum(contrast.discrimination.p_value < 0.05 for contrast in contrasts) <= 5


def test_a_word_with_several_atypical_items_counts_once():
    study = simulate_study(planted=True, seed=0)
    study.pairs[:, 0] //= 2
    assert contrast_senses(study.responses, study.pairs).difficulty.units == 6


@pytest.mark.parametrize("planted", [True, False])
def test_the_typical_difficulty_misleads_only_when_senses_differ(planted):
    study = simulate_study(planted=planted, seed=1)
    held_out = hold_out_block(study.responses, study.pairs, 100 / 235, seed=0)
    assert held_out.sum() == 1200
    chances = irt_predictions(study.responses, study.pairs, held_out)
    _, (own_minus_typical,) = compare_methods(study.responses, held_out, chances)
    assert (own_minus_typical.accuracy.p_value < 0.01 and own_minus_typical.accuracy.median_difference > 0) == planted


def test_held_out_answers_do_not_reach_their_own_predictions():
    study = simulate_study(planted=True, seed=0)
    held_out = hold_out_block(study.responses, study.pairs, 0.4, seed=0)
    flipped = ResponseMatrix.from_table(study.correct ^ held_out.reshape(study.correct.shape))
    first, second = (irt_predictions(responses, study.pairs, held_out) for responses in (study.responses, flipped))
    assert all(np.array_equal(first[method], second[method]) for method in first)


def test_too_few_learners_are_refused():
    study = simulate_study(planted=True, seed=0, learners=9)
    with pytest.raises(InvalidInputError, match="9 learners answered"):
        hold_out_block(study.responses, study.pairs, 0.4, seed=0)
