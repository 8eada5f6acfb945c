"""Keeping sittings that say nothing about the items out of a calibration."""

import numpy as np

from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.holdout import losses
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.person_fit import FEWEST_ATTEMPTS
from lexigauge.psychometrics.response_model import ItemParameters

_ODDS = 3.0
_OUT_OF_REACH = 1000.0


def without_blank_sittings(responses: ResponseMatrix, items: ItemParameters, population: Population) -> ResponseMatrix:
    """Drops those that knowing nothing explains best, as random clicking or "I don't know" throughout, unless all are.

    No normal population holds such sittings, so a fit blames the easiest items for them. Those items hold a ranked
    bank's unit, and a few clickers would stretch everybody's ability and size.
    """
    unknowable = ItemParameters(np.ones(len(items)), np.full(len(items), _OUT_OF_REACH), items.guessing)
    log_odds = (losses(responses, items, population) - losses(responses, unknowable, population)) * responses.lengths
    blank = (log_odds > np.log(_ODDS)) & (responses.lengths >= FEWEST_ATTEMPTS)
    return responses if blank.all() else responses.of_sittings(~blank)
