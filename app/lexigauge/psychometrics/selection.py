"""The next item: the highest posterior-weighted information (van der Linden 1998), less prices and penalties."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lexigauge.psychometrics.blueprint import Blueprint
from lexigauge.psychometrics.exposure import Exposure
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.response_model import information, probability_known
from lexigauge.psychometrics.scoring import Integers, Mask, ScoringModel

Scores = NDArray[np.float32]

NO_ITEM = -1
SEEDING_RATE = 0.03
_REVISITING_RATE = 0.05
_FEWEST_BEFORE_REVISITING = 10

# Information is scaled to at most 1 and so is the price, so each penalty outweighs all that come before it. A wish
# gives way only when no item is left that meets it.
_NOT_NEGLECTED = np.float32(2)
_OTHER_POOL = np.float32(4)
_OVER_CAP = np.float32(8)
_SEEN_RECENTLY = np.float32(16)
_OFF_BLUEPRINT = np.float32(32)

_NODE_STRIDE = 3
_NEGLIGIBLE_WEIGHT = 1e-3


@dataclass(frozen=True, eq=False)
class ItemPool:
    model: ScoringModel
    selectable: Mask
    seeded: Mask
    """Items that get a small share of the turns whatever their information, so that answers to them build up."""
    reserved: Mask
    """Seeded items that get no other turns."""

    @cached_property
    def size(self) -> int:
        return int(self.selectable.sum())

    @cached_property
    def has_seeds(self) -> bool:
        return bool(np.any(self.seeded & self.selectable))

    @cached_property
    def _information(self) -> Scores:
        """Nodes by items. Information is smooth, so a coarser grid than scoring's will do."""
        table = information(self.model.grid[::_NODE_STRIDE], self.model.items).T * self.selectable
        scaled = table / max(table.max(initial=0), 1e-12)
        # Subnormal numbers would slow every product with this table.
        return np.ascontiguousarray(np.maximum(scaled, 1e-12), dtype=np.float32)

    @cached_property
    def _known(self) -> Scores:
        table = probability_known(self.model.grid[::_NODE_STRIDE], self.model.items).T
        return np.ascontiguousarray(np.maximum(table, 1e-12), dtype=np.float32)

    @cached_property
    def _to_nodes(self) -> Floats:
        distance = np.arange(len(self.model.grid))[:, None] / _NODE_STRIDE - np.arange(len(self._information))
        return np.asarray(np.maximum(1 - np.abs(distance), 0))

    @cached_property
    def _usual_penalty(self) -> Scores:
        return np.where(self.selectable, self.reserved * _OTHER_POOL, np.inf).astype(np.float32)

    @cached_property
    def _seeding_penalty(self) -> Scores:
        return np.where(self.selectable, ~self.seeded * _OTHER_POOL, np.inf).astype(np.float32)

    def scores(self, weights: Floats, random: np.random.Generator) -> Scores:
        """Sittings by items: how much each item is wanted, before exposure and content are considered."""
        nodes = weights @ self._to_nodes + 1e-12
        likely = (nodes.max(axis=0) > _NEGLIGIBLE_WEIGHT).nonzero()[0]
        window = slice(likely[0], likely[-1] + 1)
        scores: Scores = nodes[:, window].astype(np.float32) @ self._information[window]
        scores *= 1 / scores.max(axis=1, keepdims=True)
        if not self.has_seeds or not (seeding := random.random(len(scores)) < SEEDING_RATE).any():
            scores -= self._usual_penalty
            return scores
        # The noise spreads the turns over all the seeds that roughly suit the learner.
        scores[seeding] *= random.random(scores[seeding].shape, dtype=np.float32)
        scores -= np.where(seeding[:, None], self._seeding_penalty, self._usual_penalty)
        return scores

    def probe_scores(self, weights: Floats) -> Scores:
        """Like `scores`, for telling a learner from a random clicker: the chance that the learner knows each item."""
        return np.asarray((weights @ self._to_nodes).astype(np.float32) @ self._known - self._usual_penalty)


def favour_neglected(scores: Scores, answered: Integers, exposure: Exposure, random: np.random.Generator) -> None:
    """Give a few turns to the neglected item that suits the learner best. A short test has none to spare."""
    turns = (answered >= _FEWEST_BEFORE_REVISITING) & (random.random(len(scores)) < _REVISITING_RATE)
    if turns.any():
        scores[turns] -= ~exposure.neglected() * _NOT_NEGLECTED


def choose_items(
    scores: Scores, shown: Integers, exposure: Exposure, cap: float, seen: Integers, blueprint: Blueprint | None
) -> Integers:
    """An item for each sitting, or NO_ITEM, counted into `exposure`. Overwrites `scores`.

    `shown` is sittings by items shown so far, padded with NO_ITEM; `seen` lists what was met in recent sittings.
    """
    rows, columns = (shown >= 0).nonzero()
    scores[rows, shown[rows, columns]] = -np.inf
    if len(seen):
        scores[:, seen] -= _SEEN_RECENTLY
    if blueprint is not None:
        scores -= blueprint.outside_next_group(shown) * _OFF_BLUEPRINT
    priced, price, barred = exposure.near_cap(cap)
    scores[:, priced] -= price + barred * _OVER_CAP
    chosen, allowed = scores.argmax(axis=1), exposure.allowed(cap)
    for row, item in enumerate(chosen.tolist()):
        if exposure.showings[item] + 1 > allowed:
            # A sitting before this one may just have taken the item's last showing.
            item = chosen[row] = (scores[row] - (exposure.showings + 1 > allowed) * _OVER_CAP).argmax()
        if scores[row, item] == -np.inf:
            chosen[row] = NO_ITEM
        else:
            exposure.showings[item] += 1
    return np.asarray(chosen)
