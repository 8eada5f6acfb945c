"""Which of a bank's answers a `knowledge` job learns from, and which it keeps back to compare versions on."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa
from numpy.typing import NDArray

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.knowledge.evidence import Words, load_rows, load_stamps, to_answers, words_of
from lexigauge.features.sessions.instruments import Instrument, load_instrument
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows

FEWEST_TO_KEEP_BACK = 2_000
_ONE_IN = 20


@dataclass(frozen=True)
class TrainingData:
    words: Words
    learner_pks: Rows
    answers: Answers
    kept_back: NDArray[np.bool_]
    stamps: dict[int, str]


def load_training_data(connection: sa.Connection, bank: Bank, checkpoints: Path) -> TrainingData:
    """A checkpoint fits only the answers that it was made from, so they are kept beside it: live tests go on."""
    instrument = load_instrument(connection, bank)
    words = words_of(instrument)
    stamps_file, rows_file = checkpoints / "stamps.parquet", checkpoints / "answers.parquet"
    if not rows_file.exists():
        stamps = load_stamps(connection, words)  # First: an answer that comes in between then makes a vector stale.
        pl.DataFrame({"learner_pk": list(stamps), "stamp": list(stamps.values())}).write_parquet(stamps_file)
        load_rows(connection, words).write_parquet(rows_file)
    rows = pl.read_parquet(rows_file).filter(pl.col("item_pk").is_in(words.item_pks.tolist()))
    learner_pks = np.unique(rows["learner_pk"])
    answers = replace(to_answers(rows, words, learner_pks), shifts=_sense_shifts(instrument, words))
    kept_back = _is_kept_back(learner_pks[answers.learner], words.item_pks[answers.target])
    kept_back &= len(answers) >= FEWEST_TO_KEEP_BACK
    return TrainingData(words, learner_pks, answers, kept_back, dict(pl.read_parquet(stamps_file).iter_rows()))


def _sense_shifts(instrument: Instrument, words: Words) -> Floats:
    """A ranked bank asks rare senses of common words far more often than texts use them.

    Unless it is told which items those are, a model learns that common words are hard.
    """
    positions, curve = instrument.positions(words.item_pks), instrument.rank_curve
    ranks, difficulty = instrument.scale.ranks[positions], instrument.scale.items.difficulty[positions]
    atypical = np.array([instrument.items[at].sense == "atypical" for at in positions], bool) & np.isfinite(ranks)
    shifts = np.zeros(len(positions), np.float32)
    if curve and atypical.any():
        shifts[atypical] = curve.slope * np.mean(curve.difficulty(ranks[atypical]) - difficulty[atypical])
    return shifts


def _is_kept_back(learner_pks: Rows, item_pks: Rows) -> NDArray[np.bool_]:
    """A fixed hash, so that every version keeps back the same answers. Changing it would spoil comparisons."""
    mixed = (learner_pks.astype(np.uint64) << 32 | item_pks.astype(np.uint64)) * 0x9E3779B97F4A7C15
    return np.asarray(((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32) % _ONE_IN == 0)
