"""A session in memory: rebuilt from the database for every request, so that any process can serve the next one."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np

from lexigauge.features.banks.schemas import Item
from lexigauge.features.sessions.instruments import Instrument
from lexigauge.features.sessions.rules import Rules, adaptive_test, read_rules
from lexigauge.psychometrics.exposure import Exposure
from lexigauge.psychometrics.person_fit import log_odds_of_clicking
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Ability, Integers, ability_weights
from lexigauge.psychometrics.selection import NO_ITEM
from lexigauge.psychometrics.sittings import Answers
from lexigauge.psychometrics.stopping import Stop


class Given(NamedTuple):
    outcome: int
    choice: int | None
    """In the item's own order of options."""


@dataclass
class LiveSession:
    id: str
    sitting_pk: int
    instrument: Instrument
    stored_rules: str
    shuffle_key: str
    previous: Ability | None
    seen: Integers
    """The pks of the items met in recent sittings."""
    stepped_at: datetime
    token_digest: str | None
    token_expires_at: datetime
    stop: Stop = Stop.NOT_YET
    shown: list[Item] = field(default_factory=list)
    given: dict[int, Given] = field(default_factory=dict)
    """By item pk."""

    @property
    def rules(self) -> Rules:
        return read_rules(self.stored_rules)

    @property
    def pending(self) -> Item | None:
        return self.shown[-1] if self.stop == Stop.NOT_YET else None

    def option_order(self, item: Item) -> list[int]:
        """For each option as shown, its index in the item. A hash keeps it the same across restarts and upgrades."""
        salt = f"{self.shuffle_key}:{item.pk}:"
        return sorted(range(len(item.options)), key=lambda index: hashlib.blake2s(f"{salt}{index}".encode()).digest())

    def answers(self) -> Answers:
        """Those that bear on ability, in a fixed order so that a repeated request agrees to the last digit."""
        pks = sorted(self.given)
        positions = self.instrument.positions(np.array(pks, dtype=np.int64))
        outcomes = np.array([self.given[pk].outcome for pk in pks], dtype=np.int64)
        counts = self.instrument.counts(positions)
        return Answers(np.zeros(counts.sum(), dtype=np.int64), positions[counts], outcomes[counts], sittings=1)

    def log_prior(self) -> Floats:
        model = self.instrument.model
        if self.previous is None:
            return model.log_prior[None]
        return model.log_prior_after(np.array([self.previous.theta]), np.array([self.previous.se]))

    def log_posterior(self, answers: Answers) -> Floats:
        log_likelihood = self.instrument.model.log_likelihood(answers.position, answers.outcome)
        return np.asarray(self.log_prior() + log_likelihood.sum(axis=0))

    def weights(self) -> Floats:
        return ability_weights(self.log_posterior(self.answers()))

    def ability(self) -> Ability:
        theta, se = self.instrument.model.estimate(self.weights())
        return Ability(theta.item(), se.item())

    def advance(self, exposure: Exposure, random: np.random.Generator, time: datetime) -> Ability:
        """Stop, or show the next item."""
        instrument = self.instrument
        # By id, so that an item rewritten since it was shown is not asked again.
        shown = np.array([[instrument.position_of_id.get(item.id, NO_ITEM) for item in self.shown]], dtype=np.int64)
        seen = instrument.positions(self.seen) if len(self.seen) else self.seen
        test = adaptive_test(instrument, self.stored_rules)
        answers, answered = self.answers(), np.array([len(self.given)])
        step = test.step(
            self.log_posterior(answers),
            shown,
            answered,
            exposure,
            random,
            seen[seen != NO_ITEM],
            lambda _: log_odds_of_clicking(instrument.model, answers),
        )
        self.stop, self.stepped_at = Stop(step.stop.item()), time
        if self.stop == Stop.NOT_YET:
            self.shown.append(instrument.items[step.item.item()])
        return Ability(step.theta.item(), step.se.item())
