"""Exposure control: a price on items that near their cap, a bar on those that reach it, and a floor."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lexigauge.psychometrics.scoring import Integers, Mask

WINDOW = 1000
"""Exposure is the share of this many latest sessions that showed an item."""
LOWEST_CAP = 0.25
_FLOOR = 0.05
_SPARE_ITEMS = 3
_PRICED_SHOWINGS = 16.0


def default_cap(test_length: int, bank_size: int) -> float:
    """A quarter of sessions, or more in a bank too small to give every session good items at that rate."""
    return min(1.0, max(LOWEST_CAP, _SPARE_ITEMS * test_length / max(bank_size, 1)))


@dataclass
class Exposure:
    """Counts are all the state there is, so any process can rebuild it from the stored sessions."""

    showings: NDArray[np.float32]
    sessions: int = 0

    @classmethod
    def of(cls, shown: Integers, sessions: int, under_way: int, bank_size: int) -> Self:
        """From the position of every item that the latest sessions showed; -1 is padding."""
        if sessions == WINDOW:
            # Sessions under way have yet to show their later items, and the window never waits for them to.
            sessions -= min(under_way, WINDOW // 2)
        return cls(np.bincount(shown[shown >= 0], minlength=bank_size).astype(np.float32), sessions)

    def allowed(self, cap: float) -> float:
        """How often an item may have been shown by now. Every item may be shown once."""
        return max(cap * self.sessions, 1) if cap < 1 else np.inf

    def neglected(self) -> Mask:
        """Items that are shown too seldom for a wrong key or a drift to come to light."""
        return np.asarray(self.showings + 1 <= _FLOOR * self.sessions)

    def near_cap(self, cap: float) -> tuple[Integers, NDArray[np.float32], Mask]:
        """The few items that have a price, their prices, and which of them may not be shown again now.

        The price rises from 0 to 1 over an item's last allowed showings, which thus go to the learners it suits best.
        """
        allowed = self.allowed(cap)
        priced = min(_PRICED_SHOWINGS, allowed)
        items = (self.showings > allowed - priced).nonzero()[0]
        showings = self.showings[items]
        return items, np.minimum((showings - (allowed - priced)) / priced, 1), showings + 1 > allowed
