"""The M-step: one damped step of Fisher scoring, for all items at once.

A curve is handled as its slope and its level, the logit at the ability where the item's information is centred.
The answers inform those two independently, so each has a one-line update.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from lexigauge.psychometrics.calibration.expectation import Posterior, design
from lexigauge.psychometrics.calibration.priors import GUESSING_SD, Priors
from lexigauge.psychometrics.calibration.settings import MOST_GUESSING
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters

_TINY = 1e-9
_LARGEST_LEVEL_STEP = 1.5
_LARGEST_SLOPE_STEP = 0.7
_STEEPEST = 15.0


@dataclass(frozen=True)
class Scores:
    """Items by nodes: what the expected answers say of the logit there."""

    gradient: Floats
    information: Floats


@dataclass(frozen=True)
class GuessingScores:
    """The same for each item's logit of guessing, prior included. All zero where it is not estimated."""

    gradient: Floats
    variance: Floats
    coupling: Floats
    """Items by 2: its joint information with the slope and the intercept."""


def logit_scores(posterior: Posterior) -> Scores:
    wrong, right = posterior.counts
    gradients = [(right * each.score_of_right - wrong * each.known).sum(axis=0) for each in posterior.versions]
    information = ((right + wrong) * posterior.curves.score_of_right).sum(axis=0) * posterior.curves.known
    return Scores(np.mean(gradients, axis=0), information)


def guessing_scores(posterior: Posterior, items: ItemParameters, priors: Priors) -> GuessingScores:
    estimated = priors.estimates_guessing
    if not estimated.any():
        return GuessingScores(np.zeros(len(items)), np.zeros(len(items)), np.zeros((len(items), 2)))
    (wrong, right), curves = posterior.counts, posterior.curves
    rise = curves.floor * (1 - items.guessing[:, None])
    of_right, of_wrong = rise * (1 - curves.known) / curves.right, rise / (1 - curves.floor)
    offset = logit(items.guessing.clip(_TINY)) - logit(priors.guessing.clip(_TINY))
    gradient = (right * of_right - wrong * of_wrong).sum(axis=(0, 2)) - offset / GUESSING_SD**2
    information = ((right + wrong) * of_right * of_wrong).sum(axis=(0, 2)) + 1 / GUESSING_SD**2
    coupling = ((right + wrong) * of_right).sum(axis=0) * curves.known @ design(curves.theta)
    return GuessingScores(gradient * estimated, estimated / information, coupling)


def information_matrices(information: Floats, theta: Floats, guessing: GuessingScores) -> Floats:
    """Items by 2 by 2, for slope and intercept, less what estimating the guessing takes away."""
    lost = guessing.coupling[:, :, None] * guessing.coupling[:, None, :] * guessing.variance[:, None, None]
    products = design(theta)[:, :, None] * design(theta)[:, None, :]
    return np.asarray(np.tensordot(information, products, axes=1) - lost)


def typical_slope(items: ItemParameters) -> float:
    """Positive, and hardly moved by a few extreme items."""
    return float(np.sqrt(np.abs(items.discrimination)).mean() ** 2)


def difficulty_precision(priors: Priors, unit: float) -> Floats:
    """Items by 2 by 2: the prior on difficulty, as one on the logit at the expected difficulty being zero."""
    pull = design(priors.difficulty) / (priors.difficulty_sd * max(unit, priors.typical_slope))[:, None]
    return np.asarray(pull[:, :, None] * pull[:, None, :])


def improve_items(posterior: Posterior, items: ItemParameters, priors: Priors) -> ItemParameters:
    theta, scores = posterior.curves.theta, logit_scores(posterior)
    guessing = guessing_scores(posterior, items, priors)
    gradient = scores.gradient @ design(theta) - guessing.coupling * (guessing.gradient * guessing.variance)[:, None]
    information = information_matrices(scores.information, theta, guessing)
    information *= _extra_curvature(posterior, scores)[:, None, None]
    unit = max(typical_slope(items), priors.typical_slope / 3)
    pull = difficulty_precision(priors, unit)
    gradient -= np.einsum("jab,jb->ja", pull, np.stack([items.discrimination, items.intercept], axis=1))
    information += pull
    of_level = information[:, 1, 1]
    centre = information[:, 0, 1] / of_level
    of_slope = np.maximum(information[:, 0, 0] - centre**2 * of_level, _TINY)

    slope = _improved_slopes(items.discrimination, gradient[:, 0] - centre * gradient[:, 1], of_slope, priors, unit)
    level_step = (gradient[:, 1] / of_level).clip(-_LARGEST_LEVEL_STEP, _LARGEST_LEVEL_STEP)
    intercept = items.intercept + level_step - (slope - items.discrimination) * centre

    moved = np.stack([slope - items.discrimination, intercept - items.intercept], axis=1)
    change = ((guessing.gradient - (guessing.coupling * moved).sum(axis=1)) * guessing.variance).clip(-1, 1)
    estimate = np.minimum(expit(logit(items.guessing.clip(_TINY)) + change), MOST_GUESSING)
    return from_intercepts(slope, intercept, np.where(priors.estimates_guessing, estimate, priors.guessing))


def from_intercepts(slope: Floats, intercept: Floats, guessing: Floats) -> ItemParameters:
    slope = np.where(np.abs(slope) < _TINY, _TINY, slope)
    return ItemParameters(slope, -intercept / slope, guessing)


def _improved_slopes(slope: Floats, gradient: Floats, information: Floats, priors: Priors, unit: float) -> Floats:
    """Each slope moves to the weighted mean of what its answers say and the typical slope."""
    evidence = information * slope + gradient
    variance = (priors.slope_sd * unit) ** 2
    shrinkage = 1 / (1 + information * variance)
    doubt = (priors.typical_slope_sd * priors.typical_slope) ** 2
    typical = (priors.typical_slope + doubt * (priors.sign * shrinkage) @ evidence) / (
        1 + doubt * shrinkage @ information
    )
    target = (variance * evidence + priors.sign * typical) * shrinkage
    return np.asarray(slope + (target - slope).clip(-_LARGEST_SLOPE_STEP * unit, _LARGEST_SLOPE_STEP * unit)).clip(
        -_STEEPEST, _STEEPEST
    )


def _extra_curvature(posterior: Posterior, scores: Scores) -> Floats:
    """Below its floor an item's likelihood bends more than Fisher's information says, and a full step overshoots."""
    (wrong, right), curves = posterior.counts, posterior.curves
    if not curves.floor.any():
        return np.ones(len(curves.known))
    score, known = curves.score_of_right, curves.known
    observed = (wrong * known * (1 - known) + right * score * (score + 2 * known - 1)).sum(axis=(0, 2))
    return np.asarray(np.maximum(observed / (scores.information.sum(axis=1) + _TINY), 1))
