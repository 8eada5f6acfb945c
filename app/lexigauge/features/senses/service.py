"""Typical against atypical senses in a bank's stored answers."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from lexigauge.db.database import Database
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
    responses = ResponseMatrix(row, position, correct, learners.tolist(), [item.id for item in instrument.items])
    usable = well_answered(responses, pairs)
    return PairedAnswers(instrument.items, responses, usable, len(pairs) - len(usable))


def analyse_senses(database: Database, caller: Caller, bank_id: str) -> SenseAnalysis:
    """Takes the database, so that no connection is held while the items are fitted."""
    with database.read() as connection:
        bank = get_bank(connection, caller, bank_id)
        paired = load_paired_answers(connection, bank)
        version = active_version(connection, KIND.name, bank.id)
    held_out = HeldOutComparison(**version.metrics, computed_at=version.created_at) if version else None
    analysis = SenseAnalysis(
        pairs=[], pairs_left_out=paired.left_out, difficulty=None, discrimination=None, held_out=held_out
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
