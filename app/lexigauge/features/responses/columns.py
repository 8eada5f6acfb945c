"""The columns that long and wide response files share."""

import polars as pl

from lexigauge.features.common.schemas import MAX_ID_LENGTH, MAX_INTEGER
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table
from lexigauge.kit.tables.table import Column, keywords

# The first that a file has is taken. Ids come before names, which two learners can share.
ALIASES = {
    "learner": (
        *("learner_id", "student_id", "subject_id", "participant_id", "person_id", "user_id"),
        *("student", "participant", "person", "user", "subject", "id", "name"),
    ),
    "item": ("item_id", "question_id", "question"),
    "correct": ("is_correct", "score"),
    "chosen": ("choice", "chosen_option"),
    "answered_at": ("date", "timestamp", "datetime"),
}
SCORE_ADVICE = "is not a score; use 1 or 0, or leave it empty"
SLIP_ADVICE = "differs only in case or form from an item of the bank; spell it alike, or create the item first"


def ids(table: Table, column: Column, *, required: bool = True) -> pl.Series:
    return table.ids(column, MAX_ID_LENGTH, required=required)


def learner_ids(table: Table, column: Column) -> pl.Series:
    """A subject is a person in a study's file, but not in a school's."""
    learners = ids(table, column)
    if "name" in table and table.position(column) == table.position("subject"):
        people = pl.DataFrame({"subject": learners, "name": table.text("name")}).drop_nulls().unique()
        if people["subject"].is_duplicated().any():
            raise InvalidInputError('both "subject" and "name" could be the learner; name the right column "learner"')
    return learners


def slips(items: pl.Series, known: pl.Series) -> pl.Series:
    """The unknown item ids that are more likely a known one, mistyped, than a new one."""

    def loosely(cells: pl.Series) -> pl.Series:
        return keywords(cells).str.strip_chars_end(".").str.replace_all("[_-]", " ")

    unknown = items.filter(~items.is_in(known.implode())).unique(maintain_order=True)
    return unknown.filter(loosely(unknown).is_in(loosely(known).implode()))


def durations(table: Table) -> pl.Series:
    column, unit_ms = ("duration_ms", 1) if "duration_ms" in table else ("seconds", 1000)
    milliseconds = table.numbers(column) * unit_ms
    table.refuse(~milliseconds.is_between(0, MAX_INTEGER), column, "{value} is not a possible duration")
    return milliseconds.round().cast(pl.Int64)
