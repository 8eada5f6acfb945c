"""Content balance: each next item comes from the group furthest below its share (Kingsbury and Zara 1989)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Integers, Mask


@dataclass(frozen=True, eq=False)
class Blueprint:
    names: list[str]
    shares: Floats
    group: Integers
    """The group of each item, or -1."""

    def outside_next_group(self, shown: Integers) -> Mask:
        """Sittings by items."""
        group_shown = np.where(shown >= 0, self.group[shown], -1)
        counts = (group_shown[:, :, None] == np.arange(len(self.shares))).sum(axis=1)
        # Only groups below their share may be next; of those, the one that will fall a whole item behind soonest.
        behind = counts < self.shares * (counts.sum(axis=1, keepdims=True) + 1)
        due = np.where(behind, (counts + 1) / self.shares, np.inf)
        return np.asarray(self.group != due.argmin(axis=1)[:, None])

    def require_possible(self, selectable: Mask, test_length: int) -> None:
        for number, (name, share) in enumerate(zip(self.names, self.shares, strict=True)):
            needed = math.ceil(share * test_length - 1e-9)
            available = int(np.sum(selectable & (self.group == number)))
            if available < needed:
                raise InvalidInputError(
                    f'blueprint: "{name}" needs {needed} of {test_length} items, but the bank has {available} to give; '
                    "lower its share or max_items, or add items"
                )


def make_blueprint(shares: Mapping[str, float], members: Mapping[str, Mask], bank_size: int) -> Blueprint:
    """`members` says which items each name covers. An item in several groups counts for the smallest."""
    total = sum(shares.values())
    if abs(total - 1) > 0.011:
        raise InvalidInputError(f"blueprint: the shares add up to {total:g}; make them add up to 1")
    names = sorted(shares)
    group = np.full(bank_size, -1)
    for name in sorted(set(names) & set(members), key=lambda name: (-members[name].sum(), name)):
        group[members[name]] = names.index(name)
    return Blueprint(names, np.array([shares[name] / total for name in names]), group)
