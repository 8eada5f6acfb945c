"""Taking in answers as JSON or as a file."""

from collections.abc import Sequence

import polars as pl

from lexigauge.db.database import Database
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.responses.files import read_answers
from lexigauge.features.responses.importing import AnswerImport
from lexigauge.features.responses.marking import GIVEN, mark
from lexigauge.features.responses.schemas import FileOptions, Imported, NewResponse
from lexigauge.kit.clock import now
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress, no_progress
from lexigauge.psychometrics.outcomes import Outcome


def import_responses(
    database: Database,
    caller: Caller,
    bank_id: str,
    content: bytes,
    kind: str,
    options: FileOptions | None = None,
    progress: Progress = no_progress,
) -> Imported:
    """`kind` is the file's media type or name."""
    options = options or FileOptions()

    def read(keys: pl.DataFrame) -> pl.DataFrame:
        answers = read_answers(content, kind, keys, cells=options.cells)
        if answers.is_empty():
            raise InvalidInputError("the file has a header but no answers")
        return answers.with_columns(
            pl.col(name).fill_null(pl.lit(value, GIVEN[name]))
            for name, value in (("answered_at", options.date), ("sitting", options.sitting))
        )

    return AnswerImport(database, caller, _bank(database, caller, bank_id), read, progress=progress).run()


def record_responses(database: Database, caller: Caller, bank_id: str, new: Sequence[NewResponse]) -> Imported:
    arrived = now()
    rows = [
        answer.model_dump() | {"row": at, "outcome": _stated(answer), "answered_at": answer.answered_at or arrived}
        for at, answer in enumerate(new)
    ]
    given = pl.DataFrame({name: [row[name] for row in rows] for name in GIVEN}, GIVEN)

    def read(keys: pl.DataFrame) -> pl.DataFrame:
        return mark(
            given, keys, lambda answer, problem: InvalidInputError(f"responses.{answer['row']}.chosen: {problem}")
        )

    return AnswerImport(
        database, caller, _bank(database, caller, bank_id), read, given["item"].unique().to_list()
    ).run()


def _stated(answer: NewResponse) -> int | None:
    if answer.outcome:
        return Outcome[answer.outcome.upper()].value
    return None if answer.correct is None else int(answer.correct)


def _bank(database: Database, caller: Caller, bank_id: str) -> Bank:
    with database.read() as connection:
        return get_bank(connection, caller, bank_id)
