"""Signs that a sitting does not show what the learner knows."""

from enum import StrEnum

import numpy as np
from scipy.special import expit, logsumexp

from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Integers, Mask, ScoringModel
from lexigauge.psychometrics.sittings import Answers

FEWEST_ATTEMPTS = 8
RAPID_SECONDS = 1.0
_RAPID_SHARE = 0.3
_CLICKING_ODDS = 3.0
_CLEARED_ODDS = 1 / 8
_PROVEN_ODDS = 10.0
_MISFIT_Z = -2.33


class Doubt(StrEnum):
    CHANCE_LEVEL = "chance_level"
    MISFIT = "misfit"
    RAPID_GUESSING = "rapid_guessing"


def find_doubts(
    model: ScoringModel, answers: Answers, log_likelihood: Floats, theta: Floats, seconds: Floats
) -> dict[Doubt, Mask]:
    """Which sittings raise each doubt. `seconds` has an entry per answer, NaN where it was not timed."""
    attempted = answers.outcome <= Outcome.RIGHT
    attempts = answers.total(attempted)
    signs = {
        Doubt.CHANCE_LEVEL: log_odds_of_clicking(model, answers, log_likelihood) > np.log(_CLICKING_ODDS),
        Doubt.MISFIT: _standardised_log_likelihood(model, answers, theta) < _MISFIT_Z,
        # A quick "I don't know" is honest; only a quick choice is a guess.
        Doubt.RAPID_GUESSING: answers.total(attempted & (seconds < RAPID_SECONDS)) > _RAPID_SHARE * attempts,
    }
    return {doubt: sign & (attempts >= FEWEST_ATTEMPTS) for doubt, sign in signs.items()}


def log_odds_of_clicking(model: ScoringModel, answers: Answers, log_likelihood: Floats | None = None) -> Floats:
    """The Bayes factor of random clicking against a learner drawn from the population."""
    log_likelihood = answers.log_likelihood(model) if log_likelihood is None else log_likelihood
    clicking = logsumexp(answers.log_likelihood_of_clicking(model) + model.log_tendency_prior, axis=(1, 2))
    return np.asarray(clicking - logsumexp(log_likelihood + model.log_prior, axis=(1, 2)))


def may_be_clicking(log_odds: Floats, answered: Integers) -> Mask:
    """Whether Wald's (1945) sequential test has yet to decide, or has too few answers to raise the doubt."""
    proven = (log_odds >= np.log(_PROVEN_ODDS)) & (answered >= FEWEST_ATTEMPTS)
    return np.asarray((log_odds > np.log(_CLEARED_ODDS)) & ~proven)


def _standardised_log_likelihood(model: ScoringModel, answers: Answers, theta: Floats) -> Floats:
    """The lz statistic (Drasgow, Levine and Williams 1985): low when easy items are missed and hard ones passed."""
    items = model.items[answers.position]
    known = expit(items.discrimination * (theta[answers.sitting] - items.difficulty))
    right = answers.outcome == Outcome.RIGHT
    abstention = answers.total(answers.outcome > Outcome.RIGHT) / np.maximum(answers.total(~right), 1)
    expected = (known + (1 - known) * items.guessing * (1 - abstention[answers.sitting])).clip(1e-6, 1 - 1e-6)
    log_odds = np.log(expected / (1 - expected))
    variance = answers.total(expected * (1 - expected) * log_odds**2)
    return np.asarray(answers.total((right - expected) * log_odds) / np.sqrt(np.maximum(variance, 1e-9)))
