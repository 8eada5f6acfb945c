"""Sparse answers, as calibration reads them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.outcomes import Outcome

Codes = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class ResponseMatrix:
    """An entry per answer. A row is a sitting, not a learner: whoever comes back may have learned in between."""

    sitting: Codes
    item: Codes
    outcome: Codes
    sitting_ids: Sequence[Any]
    item_ids: Sequence[Any]
    choice: Codes | None = None
    """The option chosen, or -1."""

    @classmethod
    def from_ids(cls, sittings: Iterable[Hashable], items: Iterable[Hashable], correct: ArrayLike) -> Self:
        """From three columns. Rows and items are numbered as they first appear; NaN or None means not asked."""
        (sitting, sitting_ids), (item, item_ids) = _numbered(sittings), _numbered(items)
        scores = _as_scores(correct)
        if not sitting.shape == item.shape == scores.shape:
            raise InvalidInputError(f"the columns differ in length: {len(sitting)}, {len(item)} and {scores.size}")
        asked = ~np.isnan(scores)
        return cls(sitting[asked], item[asked], scores[asked].astype(np.int8), sitting_ids, item_ids)

    @classmethod
    def from_table(cls, correct: ArrayLike) -> Self:
        """From a table of sittings by items holding 1, 0, or NaN for not asked."""
        scores = _as_scores(correct)
        if scores.ndim != 2:
            raise InvalidInputError("the table must have a row per learner and a column per item")
        asked = ~np.isnan(scores)
        sitting, item = asked.nonzero()
        return cls(sitting, item, scores[asked].astype(np.int8), range(len(scores)), range(scores.shape[1]))

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sitting_ids), len(self.item_ids)

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.outcome == Outcome.RIGHT.value)

    @cached_property
    def abstained(self) -> NDArray[np.bool_]:
        """As in scoring, a skip or a time-out counts as "I don't know"."""
        return self.outcome >= Outcome.DONT_KNOW.value

    @cached_property
    def lengths(self) -> Codes:
        return np.bincount(self.sitting, minlength=self.shape[0])

    @cached_property
    def item_answers(self) -> Codes:
        return np.bincount(self.item, minlength=self.shape[1])

    @cached_property
    def item_right(self) -> Codes:
        return np.bincount(self.item, self.right, self.shape[1]).astype(np.int64)

    def of_sittings(self, chosen: NDArray[np.bool_]) -> Self:
        """The rows picked by a mask, numbered anew. The items stay as they are."""
        kept = chosen[self.sitting]
        return replace(
            self,
            sitting=(np.cumsum(chosen) - 1)[self.sitting[kept]],
            item=self.item[kept],
            outcome=self.outcome[kept],
            choice=None if self.choice is None else self.choice[kept],
            sitting_ids=[self.sitting_ids[row] for row in np.flatnonzero(chosen).tolist()],
        )


def _numbered(names: Iterable[Hashable]) -> tuple[Codes, list[Hashable]]:
    numbers: dict[Hashable, int] = {}
    codes = np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int64)
    return codes, list(numbers)


def _as_scores(correct: ArrayLike) -> NDArray[np.float64]:
    advice = "use 1 or 0, or NaN for not asked"
    try:
        scores = np.asarray(correct, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidInputError(f"the scores are not all numbers; {advice}") from None
    faulty = (scores != 0) & (scores != 1) & ~np.isnan(scores)
    if faulty.any():
        raise InvalidInputError(f"score {np.argwhere(faulty)[0].tolist()} is {scores[faulty][0]:g}; {advice}")
    return scores
