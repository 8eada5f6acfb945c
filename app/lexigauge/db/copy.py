"""Copying a whole installation's database into an empty PostgreSQL one."""

from typing import Any

import sqlalchemy as sa

from lexigauge.db.columns import all_tables
from lexigauge.db.statements import copying
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.progress import Progress

_ROWS_AT_A_TIME = 20_000


def copy_to_postgresql(source: sa.Connection, target: sa.Connection, progress: Progress) -> int:
    """Both are migrated to this version. Returns the number of rows."""
    tables = all_tables().sorted_tables
    for table in tables:
        if _count(target, table):
            raise ConflictError(f"the PostgreSQL database is not empty (it has {table.name}); name a new one")
    total, copied = sum(_count(source, table) for table in tables), 0
    for table in tables:
        for rows in source.execute(sa.select(table)).partitions(_ROWS_AT_A_TIME):
            _copy_rows(target, table, rows)
            copied += len(rows)
            progress(copied / total, table.name)
        _continue_numbering(target, table)
    target.exec_driver_sql("ANALYZE")
    return copied


def _count(connection: sa.Connection, table: sa.Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def _copy_rows(target: sa.Connection, table: sa.Table, rows: Any) -> None:
    dialect, quote = target.dialect, target.dialect.identifier_preparer.quote
    adapters = [column.type.dialect_impl(dialect).bind_processor(dialect) for column in table.columns]
    statement = f"COPY {quote(table.name)} ({', '.join(quote(column.name) for column in table.columns)}) FROM STDIN"
    with copying(target, statement) as copy:
        for row in rows:
            copy.write_row([adapt(value) if adapt else value for adapt, value in zip(adapters, row, strict=True)])


def _continue_numbering(target: sa.Connection, table: sa.Table) -> None:
    if (key := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, key.name)
        target.execute(sa.select(sa.func.setval(sequence, sa.func.max(key))))
