"""Response files with a row for each learner and a column for each item."""

from collections import Counter
from typing import Literal

import polars as pl

from lexigauge.features.common.schemas import MAX_ID_LENGTH
from lexigauge.features.responses.columns import SCORE_ADVICE, SLIP_ADVICE, ids, learner_ids, slips
from lexigauge.features.responses.marking import GIVEN, as_outcomes, judge_choices
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table
from lexigauge.kit.tables.header import name_key
from lexigauge.kit.tables.table import MISSING_VALUES, cell_error, keywords, quoted

Cells = Literal["scores", "choices"]

# Columns with these names are left out, unless they hold scores or the bank has such an item.
_NOT_ITEMS = {
    *("id", "name", "firstname", "lastname", "surname", "email", "class", "group", "age", "gender"),
    *("note", "notes", "comment", "comments", "remark", "remarks", "total", "sum", "score", "totalscore"),
}


def read_wide(table: Table, keys: pl.DataFrame, holds: Cells | None, *, anonymous: bool) -> pl.DataFrame:
    known = set(keys["item"])
    named = {name: _own_column(table, name, known) for name in ("answered_at", "sitting")}
    learner_at = _learner_column(table, known, taken=set(named.values()))
    if learner_at is None and not anonymous:
        raise InvalidInputError('the file has no column "learner"; add one with each learner\'s id')
    items = _item_columns(table, known, taken={learner_at, *named.values()})
    learners = table.rows.cast(pl.String) if learner_at is None else learner_ids(table, learner_at)
    rows = pl.DataFrame({"row": table.rows, "learner": learners}).with_columns(
        answered_at=None if named["answered_at"] is None else table.dates(named["answered_at"]),
        sitting=None if named["sitting"] is None else ids(table, named["sitting"], required=False),
    )
    cells = table.stacked(list(items))
    answers = rows[cells["index"]].with_columns(
        item=cells["position"].replace_strict(items, return_dtype=pl.String),
        outcome=as_outcomes(cells["text"]),
        chosen=cells["text"],
        duration_ms=None,
    )
    return _scores_or_choices(answers.select(GIVEN.names()).cast(GIVEN), keys, holds)


def _holds_scores(table: Table, at: int) -> bool:
    values = table.text(at).drop_nulls().unique()
    values = values.filter(~keywords(values).is_in(MISSING_VALUES))
    return len(values) > 0 and not as_outcomes(values).has_nulls()


def _own_column(table: Table, name: str, known: set[str]) -> int | None:
    """In a vocabulary test, "date" and "name" may well be items."""
    at = table.position(name)
    return None if at is None or table.headers[at] in known or _holds_scores(table, at) else at


def _learner_column(table: Table, known: set[str], taken: set[int | None]) -> int | None:
    first = next(at for at, header in enumerate(table.headers) if header or table.text(at).is_not_null().any())
    at = table.position("learner")
    if at is not None and (at == first or "learner" in name_key(table.headers[at])):
        return at
    if (at := _own_column(table, "learner", known)) is not None:
        return at
    header = table.headers[first]
    if not header:  # R's row names, pandas's index
        return first
    cells = table.text(first)
    if header in known or first in taken or cells.has_nulls() or not cells.is_unique().all():
        return None
    return first if as_outcomes(cells).null_count() * 2 > len(cells) else None


def _item_columns(table: Table, known: set[str], taken: set[int | None]) -> dict[int, str]:
    """Each column's item. A header in another case still names the bank's item."""
    spellings = Counter(item.casefold() for item in known)
    by_case = {item.casefold(): item for item in known - set(table.headers) if spellings[item.casefold()] == 1}
    items = {}
    for at, header in enumerate(table.headers):
        if at in taken:
            continue
        if not header:
            if at > 0:
                table.refuse(table.text(at).is_not_null(), at, "{value} has no header; name the column's item")
            continue
        if len(header) > MAX_ID_LENGTH:
            raise InvalidInputError(f"column {at + 1}: the item's id is longer than {MAX_ID_LENGTH} characters")
        item = by_case.get(header.casefold(), header)
        if item in known or name_key(item) not in _NOT_ITEMS or _holds_scores(table, at):
            items[at] = item
    if not items:
        raise InvalidInputError(
            'the file has no answers: give it the columns "learner", "item" and "correct" or "chosen", '
            "or a row for each learner and a column for each item"
        )
    item, count = Counter(items.values()).most_common(1)[0]
    if count > 1:
        raise InvalidInputError(f"two columns are named {quoted(item)}; keep one")
    not_named = pl.Series(list(known - set(items.values())), dtype=pl.String)
    if len(mistyped := slips(pl.Series(list(items.values())), not_named)):
        raise InvalidInputError(f"column {quoted(mistyped[0])} {SLIP_ADVICE}")
    return items


def _scores_or_choices(answers: pl.DataFrame, keys: pl.DataFrame, holds: Cells | None) -> pl.DataFrame:
    """Each cell was read both ways; keep one reading for each column."""
    if holds is None:
        with_choices = _columns_of_choices(answers, keys) if keys["answer"].is_not_null().any() else []
        is_choice = pl.col("item").is_in(with_choices) if with_choices else pl.lit(False)
    else:
        is_choice = pl.lit(holds == "choices")
    unread = answers.filter(~is_choice & pl.col("outcome").is_null())
    if len(unread := unread.filter(~keywords(unread["chosen"]).is_in(MISSING_VALUES))):
        row, item, text = unread.sort("row").select("row", "item", "chosen").row(0)
        advice = "If it is a chosen option, import the items with their answers first; if this is no item, delete it"
        raise cell_error(row, item, f"{quoted(text)} {SCORE_ADVICE}. {advice}")
    return answers.with_columns(outcome=pl.when(~is_choice).then("outcome"), chosen=pl.when(is_choice).then("chosen"))


def _columns_of_choices(answers: pl.DataFrame, keys: pl.DataFrame) -> list[str]:
    keys = keys.drop_nulls("answer")
    pairs = answers.select("item", "chosen", "outcome").unique().join(keys, on="item")
    pairs = pairs.join(judge_choices(pairs, keys), on=["item", "chosen"]).drop_nulls("spelled")
    columns = pairs.group_by("item").agg(
        lean=pl.col("choice").count().cast(pl.Int64) - pl.col("outcome").count(),
        same=(pl.col("outcome") == pl.col("earned")).all(),
    )
    lean = pl.col("lean")
    choices, scores, either = (columns.filter(side) for side in (lean > 0, lean < 0, lean == 0))
    # Options such as yes and no, or 0 and 1, are also scores: such columns follow the others.
    if len(choices) and not len(scores):
        return columns["item"].to_list()
    if len(doubtful := either.filter(~pl.col("same"))) and (len(choices) or not len(scores)):
        raise InvalidInputError(
            f"column {quoted(doubtful['item'].min())} could hold scores or chosen options, with different results; "
            'say which by setting "cells" to "scores" or "choices"'
        )
    return choices["item"].to_list()
