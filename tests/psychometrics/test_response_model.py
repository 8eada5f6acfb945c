import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.psychometrics.response_model import ItemParameters, information, log_probabilities, probability_correct

items = st.builds(
    lambda *values: ItemParameters(*(np.array([value]) for value in values)),
    st.floats(-4, 4),
    st.floats(-5, 5),
    st.sampled_from([0.0, 0.2, 0.5]),
)
THETA = np.linspace(-3, 3, 7)


@given(items)
def test_log_probabilities_match_the_curve_and_stay_finite_far_away(item):
    right, wrong = np.exp(log_probabilities(THETA, item))
    assert right == pytest.approx(probability_correct(THETA, item))
    assert right + wrong == pytest.approx(1)
    assert np.isfinite(log_probabilities(np.array([-1e4, 1e4]), item)).all()


@given(items)
def test_information_is_the_squared_rise_over_the_variance(item):
    right = probability_correct(THETA, item)
    rise = (probability_correct(THETA + 1e-5, item) - probability_correct(THETA - 1e-5, item)) / 2e-5
    assert information(THETA, item) * right * (1 - right) == pytest.approx(rise**2, abs=1e-7)


@given(items, st.floats(0.2, 5), st.floats(-3, 3))
def test_rescaling_keeps_the_curves(item, stretch, shift):
    moved = probability_correct(stretch * THETA + shift, item.rescaled(stretch, shift))
    assert moved == pytest.approx(probability_correct(THETA, item))
