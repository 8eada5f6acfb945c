"""One step of an adaptive test: estimate, then stop or choose. Live sessions and simulations both call it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigauge.psychometrics.blueprint import Blueprint
from lexigauge.psychometrics.exposure import LOWEST_CAP, Exposure, default_cap
from lexigauge.psychometrics.person_fit import may_be_clicking
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Integers, Mask, ability_weights
from lexigauge.psychometrics.selection import NO_ITEM, ItemPool, choose_items, favour_neglected
from lexigauge.psychometrics.stopping import Stop, StoppingRule

USUAL_LENGTH = 40
NOTHING_SEEN = np.empty(0, dtype=np.int64)


class Step(NamedTuple):
    theta: Floats
    se: Floats
    stop: Integers
    item: Integers
    """The position of the item to show next; NO_ITEM where the test has stopped."""


@dataclass(frozen=True, eq=False)
class AdaptiveTest:
    pool: ItemPool
    rule: StoppingRule
    blueprint: Blueprint | None = None
    max_exposure: float | None = None
    """None scales the cap to the bank's size; 1 turns exposure control off."""

    @cached_property
    def cap(self) -> float:
        if self.max_exposure is not None:
            return self.max_exposure
        # A test that can stop early seldom runs to a generous max_items.
        stops_early = self.rule.target_se is not None or self.rule.cut_score is not None
        length = min(self.rule.max_items, USUAL_LENGTH) if stops_early else self.rule.max_items
        return default_cap(length, self.pool.size)

    @cached_property
    def has_floor(self) -> bool:
        """Only in a small bank are a few spare turns enough to keep every item in use."""
        return self.max_exposure is None and self.cap > LOWEST_CAP

    def step(
        self,
        log_posterior: Floats,
        shown: Integers,
        answered: Integers,
        exposure: Exposure,
        random: np.random.Generator,
        seen: Integers = NOTHING_SEEN,
        clicking: Callable[[Mask], Floats] | None = None,
    ) -> Step:
        """`clicking` gives the log odds that the sittings of a mask are random clicks.

        Items that suit a learner are missed half of the time, which says little of that. So where the rule allows, a
        sitting that may be clicks is probed with easy items.
        """
        model = self.pool.model
        weights = ability_weights(log_posterior)
        theta, se = model.estimate(weights)
        precise = self.rule.is_precise(answered, se)
        probed = self.rule.may_probe(answered, precise)
        if clicking and probed.any():
            probed[probed] = may_be_clicking(clicking(probed), answered[probed])
        else:
            probed[:] = False
        stop = self.rule.check(answered, precise & ~probed, model.grid, weights)
        item = np.full(len(stop), NO_ITEM)
        going = (stop == Stop.NOT_YET.value).nonzero()[0]
        if len(going) and self.pool.size:
            scores = self.pool.scores(weights[going], random)
            if self.has_floor:
                favour_neglected(scores, answered[going], exposure, random)
            if probed[going].any():
                scores[probed[going]] = self.pool.probe_scores(weights[going[probed[going]]])
            item[going] = choose_items(scores, shown[going], exposure, self.cap, seen, self.blueprint)
        stop[going[item[going] == NO_ITEM]] = Stop.BANK_EXHAUSTED.value
        return Step(theta, se, stop, item)
