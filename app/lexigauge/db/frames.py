"""Moving many rows between a table and a polars frame, without SQLAlchemy's work on each value."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import polars as pl
import polars.selectors as cs
import sqlalchemy as sa

from lexigauge.db.statements import copying

TIME = pl.Datetime("us", "UTC")

# sqlite3 gives up the interpreter lock at each statement, and on a busy server waits long to get it back.
_ROWS_PER_STATEMENT = 1000
_SQLITE_TIME = "%Y-%m-%d %H:%M:%S%.6f"


def select_frame(connection: sa.Connection, query: sa.Select[Any], schema: Mapping[str, Any]) -> pl.DataFrame:
    columns = list(zip(*connection.execute(query).all(), strict=True)) or [()] * len(schema)
    return pl.DataFrame(
        [pl.Series(name, values, dtype) for (name, dtype), values in zip(schema.items(), columns, strict=True)]
    )


def insert_frame(connection: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Insert the rows in their order. Columns hold numbers, text or UTC times; only server defaults apply."""
    if frame.is_empty():
        return
    frame = frame.select(cells.name for cells in frame if cells.null_count() < len(frame))
    names = ", ".join(f'"{table.c[name].name}"' for name in frame.columns)
    if connection.dialect.name == "sqlite":
        row = f"({','.join('?' * frame.width)})"
        for rows in frame.with_columns(cs.datetime().dt.to_string(_SQLITE_TIME)).iter_slices(_ROWS_PER_STATEMENT):
            statement = f"INSERT INTO {table.name} ({names}) VALUES {','.join([row] * len(rows))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(rows.rows())))
    else:
        with copying(connection, f"COPY {table.name} ({names}) FROM STDIN (FORMAT csv)") as copy:
            copy.write(frame.write_csv(include_header=False, quote_style="non_numeric"))


def as_text(connection: sa.Connection, column: sa.Column[Any]) -> sa.ColumnElement[str]:
    """A number or time as `time_from_text` and polars read it, and null as nothing."""
    text: sa.ColumnElement[str] = sa.cast(column, sa.Text)
    if connection.dialect.name != "sqlite" and isinstance(column.type, sa.TypeDecorator):
        text = sa.func.to_char(sa.func.timezone("UTC", column), "YYYY-MM-DD HH24:MI:SS.US", type_=sa.Text)
    return sa.func.coalesce(text, "") if column.nullable else text


def time_from_text(text: pl.Expr) -> pl.Expr:
    return text.str.to_datetime(_SQLITE_TIME, time_unit="us", time_zone="UTC")
