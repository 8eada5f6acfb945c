"""Reading a response file, long or wide, scored or with the chosen options. No database."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from lexigauge.features.responses.columns import ALIASES, SCORE_ADVICE, SLIP_ADVICE, durations, ids, learner_ids, slips
from lexigauge.features.responses.marking import GIVEN, as_outcomes, item_keys, mark
from lexigauge.features.responses.wide import Cells, read_wide
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table, load_file, read_table
from lexigauge.kit.tables.limits import DEFAULT_LIMITS, TableLimits
from lexigauge.kit.tables.table import MISSING_VALUES, cell_error, keywords
from lexigauge.psychometrics.outcomes import Outcome

_RESULTS = ("correct", "chosen", "outcome", "response", "answer")
_OPENING_BYTES = 200_000


def read_answers(
    data: bytes,
    kind: str,
    keys: pl.DataFrame | None = None,
    *,
    cells: Cells | None = None,
    anonymous: bool = False,
    limits: TableLimits = DEFAULT_LIMITS,
) -> pl.DataFrame:
    """A row for each answer, with the columns of `marking.GIVEN` and `choice`; `outcome` is never null.

    `keys` comes from `marking.item_keys`. With `anonymous`, a wide file needs no ids: its row numbers stand in.
    """
    keys = item_keys() if keys is None else keys
    # A wide file has an answer in each cell, so one with too many is best refused before they are parsed.
    is_large_and_wide = len(data) > 2 * limits.rows and _opens_wide(data, kind)
    table = _read(data, kind, replace(limits, filled_cells=limits.rows) if is_large_and_wide else limits)
    if not _is_long(table):
        answers = read_wide(table, keys, cells, anonymous=anonymous)
        limits.check_shape(len(answers), 1)
        return mark(answers, keys, lambda answer, problem: cell_error(answer["row"], answer["item"], problem))
    answers, chosen_column = _read_long(table, keys, cells)
    return mark(answers, keys, lambda answer, problem: cell_error(answer["row"], chosen_column, problem))


def read_answer_file(path: Path, keys: pl.DataFrame | None = None, *, encoding: str | None = None) -> pl.DataFrame:
    return read_answers(*load_file(path, encoding), keys, anonymous=True)


def _read(data: bytes, kind: str, limits: TableLimits = DEFAULT_LIMITS) -> Table:
    return read_table(data, kind, expect=("learner", "item"), aliases=ALIASES, limits=limits)


def _opens_wide(data: bytes, kind: str) -> bool:
    with suppress(InvalidInputError):  # the whole file's reading reports any fault
        return not _is_long(_read(data[: data.rfind(b"\n", 0, _OPENING_BYTES) + 1], kind))
    return False


def _is_long(table: Table) -> bool:
    if "item" not in table:
        # A long file whose item column has another name must not pass for a wide one with an item "correct".
        if any(header.casefold() in _RESULTS[:2] for header in table.headers) and (
            len(table.headers) <= 4 or table.text("learner").drop_nulls().is_duplicated().any()
        ):
            table.require("item")
        return False
    # In a wide file, "item", "question" and "answer" can be words under test.
    named_long = any(header.casefold() in _RESULTS[:3] for header in table.headers)
    if not named_long and len(table.headers) > 3 and len(table) and _all_scores(table.text("item")):
        return False
    if not any(name in table for name in _RESULTS):
        raise InvalidInputError('the file has a column "item" but no "correct" or "chosen"; add one of them')
    return True


def _all_scores(cells: pl.Series) -> bool:
    return not as_outcomes(cells.drop_nulls().unique()).has_nulls()


def _read_long(table: Table, keys: pl.DataFrame, cells: Cells | None) -> tuple[pl.DataFrame, str]:
    table.require("learner", "item")
    score_column, chosen_column = "correct", "chosen"
    if not any(name in table for name in _RESULTS[:3]):  # "response" holds scores for py-irt, and choices for others
        column = "response" if "response" in table else "answer"
        if (cells or _guess_cells(table, column, keys)) == "scores":
            score_column = column
        else:
            chosen_column = column
    columns = {
        "row": table.rows,
        "learner": learner_ids(table, "learner"),
        "item": _items(table, keys),
        "outcome": _stated_outcomes(table, score_column),
        "chosen": table.text(chosen_column),
        "answered_at": table.dates("answered_at"),
        "sitting": ids(table, "sitting", required=False),
        "duration_ms": durations(table),
    }
    return pl.DataFrame(columns, GIVEN), chosen_column


def _items(table: Table, keys: pl.DataFrame) -> pl.Series:
    items = ids(table, "item")
    table.refuse(items.is_in(slips(items, keys["item"]).implode()), "item", f"{{value}} {SLIP_ADVICE}")
    return items


def _guess_cells(table: Table, column: str, keys: pl.DataFrame) -> Cells:
    values = table.text(column).drop_nulls().unique()
    values = values.filter(~keywords(values).is_in(MISSING_VALUES))
    if not _all_scores(values):
        return "choices"
    if keywords(values).is_in(keywords(keys["options"].explode().drop_nulls()).implode()).all() and len(values):
        raise InvalidInputError(f'column "{column}" could hold scores or chosen options; name it "correct" or "chosen"')
    return "scores"


def _stated_outcomes(table: Table, score_column: str) -> pl.Series:
    scores = _outcomes(table, score_column, SCORE_ADVICE)
    if "outcome" not in table:
        return scores
    named = _outcomes(table, "outcome", "is not an outcome; use right, wrong, dont_know, skipped or timed_out")
    agree = (scores == named) | ((scores == Outcome.WRONG.value) & (named != Outcome.RIGHT.value))
    table.refuse(~agree, "outcome", "{value} and the score disagree; correct one of them")
    return named.fill_null(scores)


def _outcomes(table: Table, column: str, advice: str) -> pl.Series:
    cells = table.text(column)
    outcomes = as_outcomes(cells)
    if outcomes.null_count() > cells.null_count():
        table.refuse(outcomes.is_null() & ~keywords(cells).is_in(MISSING_VALUES), column, f"{{value}} {advice}")
    return outcomes
