"""The few statements that differ between the two databases."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def among(connection: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]) -> sa.ColumnElement[bool]:
    """`column IN values` with one bound parameter, since both databases limit how many a statement may have."""
    if connection.dialect.name == "sqlite":
        return column.in_(sa.select(sa.func.json_each(json.dumps(list(values))).table_valued("value").c.value))
    return column == sa.any_(sa.literal(list(values), postgresql.ARRAY(column.type)))


@contextmanager
def copying(connection: sa.Connection, statement: str) -> Iterator[Any]:
    """PostgreSQL's COPY, which only the driver can run, failing with the same errors as any other statement."""
    driver_error = connection.dialect.loaded_dbapi.Error
    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            yield copy
    except driver_error as error:
        raise sa.exc.DBAPIError.instance(statement, None, error, driver_error) from error


@contextmanager
def references_trusted(connection: sa.Connection) -> Iterator[None]:
    """For inserting rows whose foreign keys are known to hold. PostgreSQL checks each with a query of its own, which
    is most of a bulk load's time; it skips them for a role that may set `session_replication_role`."""
    setting = "session_replication_role"
    may_skip = (
        connection.dialect.name == "postgresql"
        and (connection.dialect.server_version_info or ()) >= (15,)
        and connection.scalar(sa.select(sa.func.has_parameter_privilege(setting, "SET")))
    )
    if may_skip:
        connection.exec_driver_sql(f"SET LOCAL {setting} = replica")
    yield
    if may_skip:  # after an error, the rollback undoes it
        connection.exec_driver_sql(f"SET LOCAL {setting} = DEFAULT")
