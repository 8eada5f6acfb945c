"""Standard errors of item parameters, from the observed information."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from lexigauge.psychometrics.calibration.em import Estimate
from lexigauge.psychometrics.calibration.expectation import Expectation, Posterior, design
from lexigauge.psychometrics.calibration.linking import logit_variance
from lexigauge.psychometrics.calibration.maximization import (
    difficulty_precision,
    from_intercepts,
    guessing_scores,
    information_matrices,
    logit_scores,
    typical_slope,
)
from lexigauge.psychometrics.calibration.priors import Priors
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters

_EXACT_UP_TO_ITEMS = 60
_EXACT_UP_TO_WORK = 3_000_000
"""Items times answers: the exact matrix costs an E-step for each parameter."""
_NUDGE = 1e-5
_LEAST_OBSERVED = 0.05


@dataclass(frozen=True)
class StandardErrors:
    """NaN for a parameter that was not estimated."""

    discrimination: Floats
    difficulty: Floats
    intercept: Floats
    guessing: Floats


def observed_information(
    posterior: Posterior, variance_counts: Floats, items: ItemParameters, priors: Priors
) -> Floats:
    """Items by 2 by 2: the information on slope and intercept, less what not knowing the abilities loses.

    This is Louis's (1982) correction to first order in the posterior variances, with which `variance_counts` weighs.
    """
    curves, complete = posterior.curves, logit_scores(posterior).information
    per_answer = curves.score_of_right * curves.known
    blurred = variance_counts.sum(axis=0) * per_answer
    lost = items.discrimination[:, None] ** 2 * (blurred * per_answer).sum(axis=0)
    kept = np.maximum(complete - lost, _LEAST_OBSERVED * complete)
    information = information_matrices(kept, curves.theta, guessing_scores(posterior, items, priors))
    information[:, 1, 1] = np.maximum(information[:, 1, 1], 1e-9)
    of_slope = information[:, 0, 0] - information[:, 0, 1] ** 2 / information[:, 1, 1]
    information[:, 0, 0] += np.maximum(of_slope - blurred.sum(axis=(0, 2)), _LEAST_OBSERVED * abs(of_slope)) - of_slope
    return information


def item_covariances(information: Floats, items: ItemParameters, priors: Priors) -> Floats:
    """Of each item's slope and intercept, priors included, if the scale were known."""
    precision = information + _prior_precision(items, priors)
    if priors.common_slope:
        of_slope = precision[:, 0, 0] - precision[:, 0, 1] ** 2 / precision[:, 1, 1]
        typical = max(priors.typical_slope_sd * priors.typical_slope, 1e-4) ** -2
        precision[:, 0, 0] += of_slope.sum() - of_slope + typical
    return np.asarray(np.linalg.inv(precision))


def standard_errors(posterior: Posterior, items: ItemParameters, priors: Priors, covariance: Floats) -> StandardErrors:
    guessing = guessing_scores(posterior, items, priors)
    leverage = guessing.coupling * guessing.variance[:, None]
    logit_guessing_variance = guessing.variance + np.einsum("ja,jab,jb->j", leverage, covariance, leverage)
    if priors.typical_slope_sd == 0:
        covariance = covariance * [[0, 0], [0, 1]]
    return StandardErrors(
        discrimination=np.sqrt(np.where(priors.typical_slope_sd == 0, np.nan, covariance[:, 0, 0])),
        difficulty=difficulty_errors(items, covariance),
        intercept=np.sqrt(covariance[:, 1, 1]),
        guessing=np.where(
            priors.estimates_guessing, np.sqrt(logit_guessing_variance) * items.guessing * (1 - items.guessing), np.nan
        ),
    )


def difficulty_errors(items: ItemParameters, covariance: Floats) -> Floats:
    return np.asarray(np.sqrt(logit_variance(covariance, items.difficulty)) / np.abs(items.discrimination))


def with_scale_uncertainty(expectation: Expectation, estimate: Estimate, priors: Priors, covariance: Floats) -> Floats:
    """A scale defined by a sample of people is itself uncertain, and every item shares that."""
    (items, population), responses = estimate, expectation.responses
    affordable = len(items) <= _EXACT_UP_TO_ITEMS and len(items) * len(responses) <= _EXACT_UP_TO_WORK
    if affordable and expectation.precise and (exact := _exact_covariances(expectation, estimate, priors)) is not None:
        return exact
    by_stretch = items.discrimination[:, None] * [1, -population.mean] / np.sqrt(2)
    by_shift = items.discrimination[:, None] * [0, population.sd]
    shared = sum(effect[:, :, None] * effect[:, None, :] for effect in (by_stretch, by_shift))
    return np.asarray(covariance + shared / np.count_nonzero(responses.lengths))


def _prior_precision(items: ItemParameters, priors: Priors) -> Floats:
    unit = typical_slope(items)
    precision = difficulty_precision(priors, unit)
    if not priors.common_slope:
        precision[:, 0, 0] += (priors.slope_sd * unit) ** -2
    return precision


def _exact_covariances(expectation: Expectation, estimate: Estimate, priors: Priors) -> Floats | None:
    """Differentiates the gradient of the marginal likelihood, which one E-step gives (Fisher's identity).

    None where the matrix is not positive definite, as happens when few people answered.
    """
    items, count = estimate.items, len(estimate.items)
    point = np.stack([items.discrimination, items.intercept, logit(items.guessing.clip(1e-9))], axis=1).ravel()

    def gradient(values: Floats) -> Floats:
        slope, intercept, guessing = values.reshape(count, 3).T
        moved = from_intercepts(slope, intercept, np.where(priors.estimates_guessing, expit(guessing), items.guessing))
        posterior = expectation.posterior(moved, estimate.population)
        by_logit = logit_scores(posterior).gradient @ design(posterior.curves.theta)
        by_logit -= np.einsum("jab,jb->ja", prior_precision, values.reshape(count, 3)[:, :2])
        return np.column_stack([by_logit, guessing_scores(posterior, moved, priors).gradient]).ravel()

    prior_precision, axes = _prior_precision(items, priors), np.eye(3 * count)
    slopes = axes[0::3].sum(axis=0, keepdims=True) if priors.common_slope else axes[0::3]
    directions = np.vstack([slopes, axes[1::3], axes[2::3][priors.estimates_guessing]])
    at_point = gradient(point)
    information = np.array([at_point - gradient(point + _NUDGE * way) for way in directions]) @ directions.T / _NUDGE
    information = (information + information.T) / 2
    if np.linalg.eigvalsh(information)[0] <= 0:
        return None
    full = (directions.T @ np.linalg.solve(information, directions)).reshape(count, 3, count, 3)
    return np.asarray(full[np.arange(count), :2, np.arange(count), :2])
