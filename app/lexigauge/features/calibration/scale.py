"""The parameters that a bank's tests and reports use now: calibrated where there are any, provisional otherwise."""

import threading
from dataclasses import dataclass
from typing import Literal

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache, cached

from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.calibration.kind import KIND
from lexigauge.features.calibration.quarantine import QUARANTINED, RELEASED
from lexigauge.features.calibration.queries import StoredCalibration, read_calibration
from lexigauge.features.calibration.starts import starts_of
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.features.registry.service import active_version, get_version
from lexigauge.kit.errors import NotFoundError
from lexigauge.psychometrics.calibration.priors import Starts, starting_guessing
from lexigauge.psychometrics.calibration.scales import provisional_scale
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.calibration.uncertainty import difficulty_errors
from lexigauge.psychometrics.ranks import DISCRIMINATION, Floats
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Integers, Mask

ACTIVE: Literal["active"] = "active"

# An item about which nothing is known must still move an ability.
_LARGEST_DOUBT = 1.5


@dataclass(frozen=True, eq=False)
class BankScale:
    """Every vector has an entry per current item, in the order of `item_pks`."""

    version_id: int | None
    item_pks: Integers
    item_ids: list[str]
    position: dict[int, int]
    items: ItemParameters
    difficulty_se: Floats
    answer_counts: Integers
    selectable: Mask
    scored: Mask
    """False where a wrong key would make a right answer lower the ability."""
    chance: Floats
    ranks: Floats
    """NaN for an item without one."""
    prior_mean: float
    prior_sd: float
    population_mean: float
    population_sd: float
    rank_anchored: bool

    @property
    def calibrated(self) -> Mask:
        return self.answer_counts >= ENOUGH_ANSWERS

    @property
    def placed(self) -> Mask:
        """Whether anything is known of an item's difficulty."""
        return self.difficulty_se < _LARGEST_DOUBT

    @property
    def provisional(self) -> bool:
        return not self.calibrated.any()


@cached(LRUCache(32), key=lambda _, bank, version_id=ACTIVE: (bank.revision, version_id), lock=threading.Lock())
def load_scale(connection: sa.Connection, bank: Bank, version_id: int | Literal["active"] | None = ACTIVE) -> BankScale:
    """Under the active calibration, an older one, or with None under none. A cached scale costs no query."""
    items, version = current_items(connection, bank), find_version(connection, bank, version_id)
    stored = read_calibration(connection, version, items) if version else None
    return build_scale(items, starts_of(items, bank.language, stored.predicted if stored else {}), version, stored)


def find_version(
    connection: sa.Connection, bank: Bank, version_id: int | Literal["active"] | None
) -> ModelVersion | None:
    if not isinstance(version_id, int):
        return active_version(connection, KIND.name, bank.id) if version_id == ACTIVE else None
    version = get_version(connection, version_id)
    if (version.kind, version.bank_pk) != (KIND.name, bank.pk):
        raise NotFoundError(f'version {version_id} is not a calibration of the bank "{bank.id}"')
    return version


def build_scale(
    items: list[Item], starts: Starts, version: ModelVersion | None, stored: StoredCalibration | None
) -> BankScale:
    scale = stored.reference.scale if stored else provisional_scale(starts)
    ranked = scale.origin == "ranks"
    starts = scale.start_line.place(starts)
    slope = np.full(len(items), DISCRIMINATION if ranked else 1.0)
    parameters, errors = ItemParameters(slope, starts.difficulty, starts.chance), starts.difficulty_sd
    answers, miskeyed = np.zeros(len(items), np.int64), np.zeros(len(items), bool)
    if stored:
        measured, miskeyed = stored.reference.items, stored.miskeyed
        fitted, answers = measured.parameters, measured.answers.astype(np.int64)
        guessing = starting_guessing(stored.settings, starts.chance, ranked=ranked)
        if ranked:  # An item that got its options after the fit has lucky guesses in its curve, and starts afresh.
            answers[(guessing > 0) & (fitted.guessing == 0) & (fitted.discrimination > 0) & ~miskeyed] = 0
        # An estimate from few answers echoes them, which would lower the vocabulary sizes of those who gave them.
        seen = answers >= np.where(ranked & starts.informed, ENOUGH_ANSWERS, 1)
        usual = np.median(np.abs(fitted.discrimination[seen])) if seen.any() else slope
        parameters = ItemParameters(
            np.where(seen, fitted.discrimination, usual),
            np.where(seen, fitted.difficulty, starts.difficulty),
            np.where(seen, fitted.guessing, guessing),
        )
        errors = np.where(seen, difficulty_errors(fitted, measured.covariance), errors)
    status = np.array([item.status for item in items], dtype=str)
    return BankScale(
        version_id=version.id if version else None,
        item_pks=np.array([item.pk for item in items], dtype=np.int64),
        item_ids=[item.id for item in items],
        position={item.pk: position for position, item in enumerate(items)},
        items=parameters,
        difficulty_se=np.minimum(errors, _LARGEST_DOUBT),
        answer_counts=answers,
        selectable=status != QUARANTINED,
        scored=(parameters.discrimination > 0) & (~miskeyed | (status == RELEASED)),
        chance=starts.chance,
        ranks=np.array([item.rank for item in items], dtype=np.float64),
        prior_mean=scale.scoring_prior.mean,
        prior_sd=scale.scoring_prior.sd,
        population_mean=scale.population.mean,
        population_sd=scale.population.sd,
        rank_anchored=ranked,
    )
