"""Typical against atypical senses in a bank's stored answers."""

import math
import threading
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from lexigauge.db.database import Database
from lexigauge.db.tables.responses import imports, responses, sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.banks.service import get_bank
from lexigauge.features.registry.service import active_version
from lexigauge.features.senses.kind import KIND
from lexigauge.features.senses.pairs import latest_answers, sense_pairs
from lexigauge.features.senses.schemas import HeldOutComparison, SenseAnalysis, SenseItem, SensePair, WilcoxonTest
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.psychometrics.calibration import ResponseMatrix
from lexigauge.psychometrics.senses import contrast_senses, well_answered

KEPT_ABOVE_ANSWERS = 1_000_000
_GROWTH = 1.01


@dataclass(frozen=True)
class PairedAnswers:
    items: list[Item]
    responses: ResponseMatrix
    """A row per learner, a column per item."""
    pairs: NDArray[np.intp]
    """Rows of (typical, atypical) columns that have enough answers."""
    left_out: int


def load_paired_answers(connection: sa.Connection, bank: Bank) -> PairedAnswers:
    instrument = load_instrument(connection, bank)
    pairs = np.array(sense_pairs(instrument.items, bank.language), dtype=np.intp).reshape(-1, 2)
    answers = latest_answers(connection, instrument, None if len(pairs) else [])
    learners, row = np.unique(answers["learner_pk"].to_numpy(), return_inverse=True)
    position, correct = answers["position"].to_numpy(), answers["correct"].to_numpy().astype(np.int8)
    matrix = ResponseMatrix(row, position, correct, learners.tolist(), [item.id for item in instrument.items])
    usable = well_answered(matrix, pairs)
    return PairedAnswers(instrument.items, matrix, usable, len(pairs) - len(usable))


def analyse_senses(database: Database, caller: Caller, bank_id: str) -> SenseAnalysis:
    """Takes the database, so that no connection is held while the items are fitted."""
    with database.read() as connection:
        bank = get_bank(connection, caller, bank_id)
        version = active_version(connection, KIND.name, bank.id)
        stage = _stage(connection, bank)
    held_out = HeldOutComparison(**version.metrics, computed_at=version.created_at) if version else None
    analysis = _kept_analysis(database, bank, stage) if stage else _analysis(database, bank)
    return analysis.model_copy(update={"held_out": held_out})


def _stage(connection: sa.Connection, bank: Bank) -> tuple[int, int] | None:
    """What changes with an import, or with a hundredth more or fewer sittings. None where a fit is quick anyway."""
    in_bank = sittings.c.bank_pk == bank.pk
    enough = sa.select(sa.literal(1)).select_from(responses.join(sittings)).where(in_bank)
    if not connection.scalar(enough.offset(KEPT_ABOVE_ANSWERS).limit(1)):
        return None
    imported = sa.select(sa.func.count()).where(imports.c.bank_pk == bank.pk, imports.c.staging_at.is_(None))
    taken = connection.execute(sa.select(sa.func.count()).where(in_bank)).scalar_one()
    return connection.execute(imported).scalar_one(), int(math.log(max(taken, 1), _GROWTH))


# With a condition, callers who come during a fit wait for it, and do not each load the answers.
@cached(LRUCache(16), key=lambda _, bank, stage: (bank.revision, stage), condition=threading.Condition())
def _kept_analysis(database: Database, bank: Bank, stage: tuple[int, int]) -> SenseAnalysis:
    return _analysis(database, bank)


def _analysis(database: Database, bank: Bank) -> SenseAnalysis:
    with database.read() as connection:
        paired = load_paired_answers(connection, bank)
    analysis = SenseAnalysis(
        pairs=[], pairs_left_out=paired.left_out, difficulty=None, discrimination=None, held_out=None
    )
    if not len(paired.pairs):
        return analysis
    contrast = contrast_senses(paired.responses, paired.pairs)

    def point(column: int) -> SenseItem:
        return SenseItem(
            item=paired.items[column].id,
            sentence=paired.items[column].sentence,
            answers=paired.responses.item_answers[column],
            difficulty=contrast.items.difficulty[column],
            discrimination=contrast.items.discrimination[column],
        )

    analysis.pairs = [
        SensePair(word=paired.items[typical].word, typical=point(typical), atypical=point(atypical))
        for typical, atypical in paired.pairs.tolist()
    ]
    analysis.difficulty = WilcoxonTest.model_validate(contrast.difficulty)
    analysis.discrimination = WilcoxonTest.model_validate(contrast.discrimination)
    return analysis
