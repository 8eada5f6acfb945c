"""A bank's stored answers as polars frames, for whoever needs them by the million."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import polars as pl
import sqlalchemy as sa

from lexigauge.db.frames import TIME, as_text, select_frame, time_from_text
from lexigauge.db.statements import among
from lexigauge.db.tables.responses import responses, sittings

Extra = Literal["choice", "duration_ms", "answered_at", "import_pk", "repeat", "started_at"]

_TYPES: dict[str, Any] = {
    "item_pk": pl.Int64,
    "outcome": pl.Int8,
    "choice": pl.Int16,
    "duration_ms": pl.Int64,
    "answered_at": pl.String,
    "import_pk": pl.Int64,
    "repeat": pl.Int64,
}
_OWNERS = {"sitting_pk": pl.Int64, "learner_pk": pl.Int64}


def load_sittings(connection: sa.Connection, bank_pk: int, learner_pks: Iterable[int] | None = None) -> pl.DataFrame:
    """`sitting_pk`, `learner_pk`, `started_at`, `label` and `import_pk` (null for a session)."""
    columns = as_text(connection, sittings.c.started_at), sittings.c.label, sittings.c.import_pk
    schema = _OWNERS | {"started_at": pl.String, "label": pl.String, "import_pk": pl.Int64}
    frame = select_frame(connection, _sittings_of(connection, bank_pk, learner_pks).add_columns(*columns), schema)
    return frame.sort("sitting_pk").with_columns(time_from_text(pl.col("started_at")))


def load_answers(
    connection: sa.Connection, bank_pk: int, learner_pks: Iterable[int] | None = None, extra: Sequence[Extra] = ()
) -> pl.DataFrame:
    """`sitting_pk`, `learner_pk`, `item_pk`, `outcome` and the `extra` columns, by sitting and then item.

    The database writes each sitting's answers as one piece of CSV, since making Python objects of every row would
    take several times as long as finding them.
    """
    schema = {name: _TYPES[name] for name in ("item_pk", "outcome", *extra) if name != "started_at"}
    line, *others = (as_text(connection, responses.c[name]) for name in schema)
    for text in others:
        line = line.concat(",").concat(text)
    lines = sa.select(sa.func.aggregate_strings(line, "\n")).where(responses.c.sitting_pk == sittings.c.pk)
    query = _sittings_of(connection, bank_pk, learner_pks).add_columns(
        as_text(connection, sittings.c.started_at), lines.scalar_subquery()
    )
    found = select_frame(connection, query, _OWNERS | {"started_at": pl.String, "lines": pl.String})
    found = found.drop_nulls("lines").sort("sitting_pk").with_columns(time_from_text(pl.col("started_at")))
    answers = pl.read_csv("\n".join(found["lines"]).encode(), has_header=False, schema=schema, raise_if_empty=False)
    owners = found.select(*_OWNERS, *{"started_at"} & set(extra))
    counts = found["lines"].str.count_matches("\n", literal=True).to_numpy() + 1
    answers = owners[pl.int_range(len(found), eager=True).to_numpy().repeat(counts)].hstack(answers)
    if "answered_at" in extra:
        answers = answers.with_columns(time_from_text(pl.col("answered_at")).cast(TIME))
    # PostgreSQL promises no order within a sitting, and two fits of the same answers must agree to the last digit.
    out_of_order = (pl.col("item_pk").diff() < 0) & (pl.col("sitting_pk").diff() == 0)
    return (
        answers.sort("sitting_pk", "item_pk", maintain_order=True)
        if answers.select(out_of_order.any()).item()
        else answers
    )


def _sittings_of(connection: sa.Connection, bank_pk: int, learner_pks: Iterable[int] | None) -> sa.Select[Any]:
    query = sa.select(sittings.c.pk, sittings.c.learner_pk).where(sittings.c.bank_pk == bank_pk)
    return query if learner_pks is None else query.where(among(connection, sittings.c.learner_pk, learner_pks))
