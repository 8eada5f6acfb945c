"""The columns that long and wide response files share."""

import polars as pl

from lexigauge.features.common.schemas import MAX_ID_LENGTH, MAX_INTEGER
from lexigauge.kit.tables import Table
from lexigauge.kit.tables.table import Column

ALIASES = {
    "learner": (
        *("learner_id", "student", "student_id", "subject_id", "participant", "participant_id", "person", "person_id"),
        *("user", "user_id", "subject", "id", "name"),
    ),
    "item": ("item_id", "question", "question_id"),
    "correct": ("is_correct", "score"),
    "chosen": ("choice", "chosen_option"),
    "answered_at": ("date", "timestamp", "datetime"),
}
SCORE_ADVICE = "is not a score; use 1 or 0, or leave it empty"


def ids(table: Table, column: Column, *, required: bool = True) -> pl.Series:
    return table.ids(column, MAX_ID_LENGTH, required=required)


def durations(table: Table) -> pl.Series:
    column, unit_ms = ("duration_ms", 1) if "duration_ms" in table else ("seconds", 1000)
    milliseconds = table.numbers(column) * unit_ms
    table.refuse(~milliseconds.is_between(0, MAX_INTEGER), column, "{value} is not a possible duration")
    return milliseconds.round().cast(pl.Int64)
