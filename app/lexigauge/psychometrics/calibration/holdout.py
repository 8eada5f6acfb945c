"""Comparing calibrations on sittings that neither has seen."""

import numpy as np

from lexigauge.psychometrics.calibration.expectation import Expectation, Population, on_host
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Mask

_ONE_IN = 5
_MOST_HELD_OUT = 2000


def hold_out(unseen: Mask) -> Mask:
    """An even spread of the sittings that the calibration in use has not seen."""
    rows = np.flatnonzero(unseen)
    step = max(_ONE_IN, len(rows) // _MOST_HELD_OUT)
    held = np.zeros_like(unseen)
    held[rows[step - 1 :: step]] = True
    return held


def losses(responses: ResponseMatrix, items: ItemParameters, population: Population) -> Floats:
    """Each sitting's negative marginal log-likelihood, per answer."""
    posterior = Expectation(responses, items.guessing, np.zeros(len(items))).posterior(items, population)
    return -on_host(posterior.log_likelihoods) / responses.lengths
