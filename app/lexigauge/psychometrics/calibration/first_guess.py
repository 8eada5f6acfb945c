"""Where the EM loop starts."""

import numpy as np
import scipy.sparse
from scipy.special import logit

from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.linking import MeasuredItems
from lexigauge.psychometrics.calibration.priors import Priors
from lexigauge.psychometrics.calibration.responses import Codes, ResponseMatrix
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters

_MOST_ROUNDS = 60


def rough_items(responses: ResponseMatrix, priors: Priors, population: Population | None) -> ItemParameters:
    """Placed round the population, or without one at their prior difficulties."""
    slope, difficulty = np.full(responses.shape[1], priors.typical_slope), priors.difficulty
    if population:
        difficulty = population.mean + _averaged_difficulties(responses, priors.guessing) / slope
    return ItemParameters(slope, difficulty, priors.guessing)


def _averaged_difficulties(responses: ResponseMatrix, guessing: Floats) -> Floats:
    """In logits: an item lies near those who answered it, and a learner near the items asked, as in PROX.

    Shares right alone will not do. In an adaptive test they are all about a half, and a fit that starts from them can
    end with all learners alike, or with the scale upside down.
    """
    asked = scipy.sparse.coo_array((np.ones(len(responses)), (responses.sitting, responses.item)), responses.shape)
    lengths, answers = responses.lengths, responses.item_answers
    above_items = _log_odds(np.bincount(responses.sitting, responses.right, len(lengths)), lengths, guessing.mean())
    above_item = _log_odds(responses.item_right, answers, guessing)
    difficulty = -above_item
    for _ in range(_MOST_ROUNDS):
        theta = asked @ difficulty / lengths.clip(1) + above_items
        theta = (theta - theta[lengths > 0].mean()) / max(theta.std() / 1.5, 1)
        previous, difficulty = difficulty, asked.T @ theta / (answers + 1) - 1.2 * above_item
        if np.abs(difficulty - previous - np.mean(difficulty - previous)).mean() < 0.003:
            break
    return np.asarray(difficulty)


def _log_odds(right: Codes, answers: Codes, guessing: Floats | float) -> Floats:
    return np.asarray(logit((((right + 0.5) / (answers + 1) - guessing) / (1 - guessing)).clip(0.03, 0.999)))


def resumed(rough: ItemParameters, old: MeasuredItems, priors: Priors) -> ItemParameters:
    """Start from the last estimates, unless they belong to a model with more parameters."""
    known, last = old.answers > 0, old.parameters
    if priors.common_slope and known.any() and np.ptp(last.discrimination[known]) > 1e-9:
        return rough
    otherwise = last.discrimination[known][0] if priors.common_slope and known.any() else rough.discrimination
    slope = np.where(known, last.discrimination, otherwise)
    guessing = np.where(known & priors.estimates_guessing & (last.guessing > 0), last.guessing, rough.guessing)
    return ItemParameters(slope, np.where(known, last.difficulty, rough.difficulty), guessing)
