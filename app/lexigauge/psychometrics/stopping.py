"""When an adaptive test ends, and why."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Integers, Mask

DECISION_CONFIDENCE = 0.975
_FEWEST_ITEMS_TO_DECIDE = 5
_FEWEST_ITEMS_TO_SPARE = 20
_LAST_TURNS = 4


class Stop(IntEnum):
    """The numbers are stored in the database, so they never change."""

    NOT_YET = 0
    PRECISION = 1
    LENGTH = 2
    BANK_EXHAUSTED = 3
    DECISION = 4


@dataclass(frozen=True)
class StoppingRule:
    max_items: int
    target_se: float | None = None
    cut_score: float | None = None
    checks_clicking: bool = False
    """Whether a test that has reached `target_se` goes on while its answers may be random clicks."""

    def is_precise(self, answered: Integers, se: Floats) -> Mask:
        return (se <= (-np.inf if self.target_se is None else self.target_se)) & (answered > 0)

    def may_probe(self, answered: Integers, precise: Mask) -> Mask:
        """Which sittings can spare a turn to check for clicking: those that may go on, and long ones near their end."""
        ending = (answered >= max(self.max_items - _LAST_TURNS, _FEWEST_ITEMS_TO_SPARE)) & (answered < self.max_items)
        return np.where(precise, self.checks_clicking, ending)

    def check(self, answered: Integers, precise: Mask, grid: Floats, weights: Floats) -> Integers:
        """A `Stop` for each sitting. Reaching the goal on the last allowed item counts as reaching the goal."""
        stop = (answered >= self.max_items) * Stop.LENGTH.value
        stop[precise] = Stop.PRECISION
        if self.cut_score is not None:
            above = probability_above(self.cut_score, grid, weights)
            sure = np.maximum(above, 1 - above) >= DECISION_CONFIDENCE
            stop[sure & (answered >= _FEWEST_ITEMS_TO_DECIDE)] = Stop.DECISION
        return stop


def probability_above(cut_score: float, grid: Floats, weights: Floats) -> Floats:
    share_of_cell_above = ((grid - cut_score) / (grid[1] - grid[0]) + 0.5).clip(0, 1)
    return np.asarray((weights @ share_of_cell_above).clip(0, 1))
