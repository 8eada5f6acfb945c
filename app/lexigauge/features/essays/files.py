"""Essays in and out of table files."""

from typing import Any

import polars as pl
import sqlalchemy as sa
from pydantic import ValidationError

from lexigauge.db.database import Database
from lexigauge.db.frames import select_frame
from lexigauge.db.tables.essays import essays
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.common.schemas import describe
from lexigauge.features.essays.schemas import CEFR_LEVELS, EssaysImported, NewEssay
from lexigauge.features.essays.service import essay_row, store_rows, visible_essays
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table, TableLimits, read_table
from lexigauge.kit.tables.limits import MEGABYTE
from lexigauge.kit.tables.table import MISSING_VALUES

LIMITS = TableLimits(file_bytes=64 * MEGABYTE, unpacked_bytes=128 * MEGABYTE, rows=25_000, cells=2_000_000)
"""A file is stored in one transaction, which these keep to a second or two."""

_ALIASES = {
    "text": ["essay_text", "full_text", "essay"],
    "learner": ["learner_id", "student", "student_id"],
    "written": ["date", "date_written", "written_at", "written_on"],
    "prompt": ["topic", "task"],
    "level": ["cefr", "cefr_level"],
    "language": ["lang"],
}
_EXPORTED = {
    name: pl.Date if name == "written" else pl.String
    for name in ("learner", "language", "written", "prompt", "level", "text")
}


def import_essays(
    database: Database, caller: Caller, content: bytes, kind: str, language: str | None = None
) -> tuple[EssaysImported, list[str]]:
    """Store all of a file or none; give the counts, and its learners. `language` is for rows that name none."""
    rows = [essay_row(essay) for essay in read_essays(content, kind, language)]
    with database.write() as connection:
        counts = store_rows(connection, caller, rows)
        audit.record(connection, caller, "essays.import", imported=counts.imported)
    return counts, sorted({row["learner"] for row in rows} - {None})


def read_essays(content: bytes, kind: str, language: str | None = None) -> list[NewEssay]:
    table = read_table(content, kind, expect=["text"], aliases=_ALIASES, limits=LIMITS)
    if language is None and "language" not in table:
        raise InvalidInputError('the file has no column "language"; add one, or name the language with the upload')
    columns = {
        "text": table.text("text", required=True).str.replace_all("\r\n", "\n", literal=True),
        "language": table.text("language", required=language is None).fill_null(language or ""),
        "learner": table.text("learner"),
        "written": table.dates("written").dt.date(),
        "prompt": table.text("prompt"),
        "level": _levels(table),
    }
    if not len(table):
        raise InvalidInputError("the file has a header but no essays")
    return [_essay(table, index, row) for index, row in enumerate(pl.DataFrame(columns).iter_rows(named=True))]


def _levels(table: Table) -> pl.Series:
    """A column of numbers is read as numbers are everywhere, decimal commas included."""
    cells = table.text("level").str.normalize("NFKC").str.to_uppercase()
    cells = cells.set(cells.str.to_lowercase().is_in(MISSING_VALUES).fill_null(False), None)
    return cells if cells.is_in(CEFR_LEVELS).any() else table.numbers("level")


def _essay(table: Table, index: int, row: dict[str, Any]) -> NewEssay:
    try:
        return NewEssay.model_validate(row)
    except ValidationError as error:
        fault = error.errors()[0]
        column = fault["loc"][0] if fault["loc"] else "written" if row["learner"] else "learner"
        raise table.error(index, column, describe({**fault, "loc": ()})) from None


def export_essays(
    connection: sa.Connection, caller: Caller, learner: str | None = None, language: str | None = None
) -> pl.DataFrame:
    """A table that imports again."""
    query = visible_essays(connection, caller, learner, language).order_by(essays.c.pk)
    return select_frame(
        connection, query.with_only_columns(*(query.selected_columns[name] for name in _EXPORTED)), _EXPORTED
    )
