"""A bank under one calibration, prepared for testing and scoring. Each process caches these."""

import threading
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike

from lexigauge.db.statements import among
from lexigauge.db.tables.banks import items as item_rows
from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.calibration.scale import BankScale, load_scale
from lexigauge.features.sessions.schemas import BandMastery, VocabularySize
from lexigauge.psychometrics.ranks import RankCurve, fit_rank_curve, flattened, items_for_size
from lexigauge.psychometrics.scoring import Integers, Mask, ScoringModel
from lexigauge.psychometrics.selection import NO_ITEM, ItemPool
from lexigauge.psychometrics.sittings import Answers
from lexigauge.psychometrics.vocabulary_size import BAND_WIDTH, Size, SizeModel

_PROVISIONAL_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Instrument:
    """Every vector has an entry per current item, in the order of `items`."""

    bank: Bank
    scale: BankScale
    items: list[Item]

    @cached_property
    def position_of_id(self) -> dict[str, int]:
        return {item.id: position for position, item in enumerate(self.items)}

    @cached_property
    def _by_pk(self) -> tuple[Integers, Integers]:
        order = np.argsort(self.scale.item_pks)
        return np.append(self.scale.item_pks[order], -1), np.append(order, NO_ITEM)

    def positions(self, item_pks: ArrayLike) -> Integers:
        """NO_ITEM for an item that has since been rewritten or deleted."""
        pks, positions = self._by_pk
        nearest = pks[:-1].searchsorted(np.asarray(item_pks))
        return np.where(pks[nearest] == item_pks, positions[nearest], NO_ITEM)

    @cached_property
    def _scored(self) -> Mask:
        return np.append(self.scale.scored, False)

    def counts(self, positions: Integers) -> Mask:
        """Which answers bear on ability."""
        return self._scored[positions]

    @cached_property
    def _uncalibrated(self) -> Mask:
        return ~self.scale.calibrated

    @cached_property
    def never_calibrated(self) -> bool:
        return self.scale.provisional

    @cached_property
    def _atypical(self) -> Mask:
        return np.array([item.sense == "atypical" for item in self.items], dtype=bool)

    @cached_property
    def rank_curve(self) -> RankCurve | None:
        scale = self.scale
        ranked = items_for_size(scale.ranks, ~self._atypical) & scale.scored
        typical = scale.items[ranked]
        # Curves that were fitted without guessing take luck for knowledge, and would give sizes that are too large.
        counts_luck = not scale.rank_anchored and scale.chance[ranked].any() and not typical.guessing.any()
        if not ranked.any() or counts_luck:
            return None
        return fit_rank_curve(
            scale.ranks[ranked], typical.discrimination, typical.difficulty, scale.difficulty_se[ranked]
        )

    @cached_property
    def model(self) -> ScoringModel:
        """An item counts less the less is known of it. Without ranks, a calibrated item is taken as fitted, as other
        IRT software takes it; with ranks its error stays in, since the interval of a size must include it."""
        scale = self.scale
        doubt = scale.difficulty_se if self.rank_curve else scale.difficulty_se * self._uncalibrated
        items = replace(scale.items, discrimination=flattened(scale.items.discrimination, doubt))
        return ScoringModel(items, scale.chance, scale.prior_mean, scale.prior_sd)

    @cached_property
    def size_model(self) -> SizeModel | None:
        return SizeModel(self.model, self.rank_curve, ~self._atypical & self.scale.placed) if self.rank_curve else None

    @cached_property
    def pool(self) -> ItemPool:
        scale = self.scale
        # In a test of size, a turn spent on an atypical sense is lost to the size.
        reserved = self._atypical & (self.rank_curve is not None)
        new = self._uncalibrated & (not self.never_calibrated)
        selectable = scale.selectable & scale.scored
        return ItemPool(self.model, selectable, seeded=new | reserved, reserved=reserved)

    @cached_property
    def keyed_pool(self) -> ItemPool:
        """For sessions in which no front-end scores."""
        keyed = np.array([item.key is not None for item in self.items], dtype=bool)
        return self.pool if keyed.all() else replace(self.pool, selectable=self.pool.selectable & keyed)

    def members(self, by: Literal["tag", "band", "sense"], names: set[str]) -> dict[str, Mask]:
        members: dict[str, Mask] = defaultdict(lambda: np.zeros(len(self.items), dtype=bool))
        for position, item in enumerate(self.items):
            band = [str((item.rank - 1) // BAND_WIDTH + 1)] if item.rank else []
            groups: dict[str, list[str]] = {"tag": item.tags, "band": band, "sense": [item.sense or "typical"]}
            for name in names.intersection(groups[by]):
                members[name][position] = True
        return dict(members)

    def provisional(self, answers: Answers) -> Mask:
        """For each sitting, whether more than a few seeded items of it are uncalibrated."""
        uncalibrated = answers.total(self._uncalibrated[answers.position])
        return np.asarray(self.never_calibrated | (uncalibrated > _PROVISIONAL_SHARE * answers.total()))

    def describe_size(self, size: Size) -> VocabularySize:
        bands = [_band(*each) for each in enumerate(size.mastery.round(3).tolist())]
        cefr = size.english_cefr_level if self.bank.language.split("-")[0] == "en" else None
        out_of = bands[-1].last_rank
        return VocabularySize(
            estimate=size.estimate, low=size.low, high=size.high, out_of=out_of, cefr=cefr, bands=bands
        )


@lru_cache(20_000)
def _band(number: int, known: float) -> BandMastery:
    """Shared between learners: building twenty for each would be a quarter of a class report's time."""
    return BandMastery(first_rank=number * BAND_WIDTH + 1, last_rank=(number + 1) * BAND_WIDTH, known=known)


def load_instrument(connection: sa.Connection, bank: Bank) -> Instrument:
    """Under the active calibration."""
    return _instrument(connection, bank, load_scale(connection, bank))


def load_instrument_version(connection: sa.Connection, bank: Bank, version: int | None) -> Instrument:
    return _instrument(connection, bank, load_scale(connection, bank, version))


@cached(LRUCache(16), key=lambda _, bank, scale: (bank.revision, scale.version_id), lock=threading.Lock())
def _instrument(connection: sa.Connection, bank: Bank, scale: BankScale) -> Instrument:
    current = {item.pk: item for item in current_items(connection, bank)}
    # On PostgreSQL an item can be rewritten between the two reads.
    found = current | items_by_pk(connection, set(scale.item_pks.tolist()) - set(current))
    return Instrument(bank, scale, [found[pk] for pk in scale.item_pks.tolist()])


def items_by_pk(connection: sa.Connection, pks: set[int]) -> dict[int, Item]:
    """Whether or not they are still current."""
    if not pks:
        return {}
    rows = connection.execute(sa.select(item_rows).where(among(connection, item_rows.c.pk, pks)))
    return {row.pk: Item.from_row(row) for row in rows}
