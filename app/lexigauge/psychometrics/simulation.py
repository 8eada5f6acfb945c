"""Simulated learners taking an adaptive test, through the same steps as live sessions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.exposure import WINDOW, Exposure
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.person_fit import log_odds_of_clicking
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Integers, Mask
from lexigauge.psychometrics.selection import NO_ITEM
from lexigauge.psychometrics.sittings import Answers

Responder = Callable[[Integers, Integers], Integers]
"""Takes learners and the position of the item that each is shown, and gives the outcomes."""

_ARRIVALS_PER_STEP = 4
_RECOUNT_EVERY = 25


def model_responder(
    theta: Floats, items: ItemParameters, random: np.random.Generator, abstention: Floats | float = 0.0
) -> Responder:
    """Learners of these true abilities, who abstain at these rates when they do not know, and otherwise guess."""
    tendency = np.broadcast_to(abstention, theta.shape)

    def respond(learners: Integers, positions: Integers) -> Integers:
        asked = items[positions]
        knowing, abstaining, guessing = random.random((3, len(learners)))
        knows = knowing < expit(asked.discrimination * (theta[learners] - asked.difficulty))
        otherwise = np.where(abstaining < tendency[learners], Outcome.DONT_KNOW, guessing < asked.guessing)
        return np.where(knows, Outcome.RIGHT, otherwise)

    return respond


@dataclass(frozen=True)
class Simulation:
    """An entry, or a row padded with NO_ITEM, per learner."""

    theta: Floats
    se: Floats
    stop: Integers
    shown: Integers
    outcomes: Integers

    @property
    def lengths(self) -> Integers:
        return np.asarray((self.shown != NO_ITEM).sum(axis=1))

    @property
    def answers(self) -> Answers:
        return _answers(self.shown, self.outcomes)

    def exposure_rates(self, bank_size: int) -> Floats:
        return np.asarray(np.bincount(self.shown[self.shown != NO_ITEM], minlength=bank_size) / len(self.shown))


def _answers(shown: Integers, outcomes: Integers) -> Answers:
    asked = shown != NO_ITEM
    return Answers(asked.nonzero()[0], shown[asked], outcomes[asked], len(shown))


def simulate(
    test: AdaptiveTest, learners: int, respond: Responder, random: np.random.Generator, progress: Progress = no_progress
) -> Simulation:
    """Learners arrive a few at a time and overlap, as on a busy server; all who are under way take a step together."""
    model, bank_size = test.pool.model, len(test.pool.selectable)
    shown = np.full((learners, min(test.rule.max_items, bank_size)), NO_ITEM)
    result = Simulation(np.empty(learners), np.empty(learners), np.empty(learners, np.int64), shown, shown.copy())
    answered = np.zeros(learners, dtype=np.int64)
    active = np.empty(0, dtype=np.int64)
    log_posterior = np.empty((0, *model.log_prior.shape))
    arrived = steps = 0

    def clicking(chosen: Mask) -> Floats:
        return log_odds_of_clicking(model, _answers(shown[active[chosen]], result.outcomes[active[chosen]]))

    while arrived < learners or len(active):
        if steps % _RECOUNT_EVERY == 0:
            latest = shown[max(arrived - WINDOW, 0) : arrived]
            exposure = Exposure.of(latest, len(latest), len(active), bank_size)
            progress(arrived / learners, "simulating")
        newcomers = np.arange(arrived, min(arrived + _ARRIVALS_PER_STEP, learners))
        arrived, steps = arrived + len(newcomers), steps + 1
        exposure.sessions += len(newcomers)
        active = np.concatenate([active, newcomers])
        log_posterior = np.concatenate([log_posterior, np.tile(model.log_prior, (len(newcomers), 1, 1))])

        step = test.step(log_posterior, shown[active], answered[active], exposure, random, clicking=clicking)
        result.theta[active], result.se[active], result.stop[active] = step.theta, step.se, step.stop
        going = step.item != NO_ITEM
        active, items = active[going], step.item[going]
        outcomes = respond(active, items)
        shown[active, answered[active]], result.outcomes[active, answered[active]] = items, outcomes
        answered[active] += 1
        log_posterior = log_posterior[going] + model.log_likelihood(items, outcomes)
    return result
