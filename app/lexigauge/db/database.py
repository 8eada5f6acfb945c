"""Connections and transactions, the same to their callers on SQLite and PostgreSQL."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from lexigauge.kit.errors import ConflictError, DatabaseUnavailableError, DatabaseUnreachableError, InvalidInputError

WAIT_SECONDS = 30
POOL_SIZE = 10
SILENT_SECONDS = 120
"""After so long PostgreSQL ends a writer's transaction; it would keep a vanished machine's locks for hours."""
_SCHEMA_LOCK = 0x1E816A06E
_ERASING = "erasing"
_LOG_WAIT_SECONDS = 0.05


class Database:
    """Open one transaction at a time in a thread: neither `read` nor `write` nests."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self._reader = _sqlite_engine(self.url, "BEGIN")
            # A deferred BEGIN fails, rather than waits, when it turns from reading to writing.
            self._writer = _sqlite_engine(self.url, "BEGIN IMMEDIATE")
        else:
            self._reader = _engine(self.url, isolation_level="REPEATABLE READ", connect_args={"connect_timeout": 5})
            self._writer = _engine(self.url, connect_args={"connect_timeout": 5})
            for engine in (self._reader, self._writer):
                # Reading answers by sitting looks costly to the planner, which then compiles for longer than it runs.
                _set_on_connect(engine, "jit = off")
            _set_on_connect(self._writer, f"idle_in_transaction_session_timeout = '{SILENT_SECONDS}s'")
        # Threads queue here, because SQLite's own wait is a sleep that lets latecomers overtake.
        self._write_turn: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One consistent snapshot. It never blocks a writer."""
        with self._explained(), self._reader.connect() as connection:
            yield connection
            # A rollback would make psycopg forget its prepared statements.
            connection.commit()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """Commits when the block ends. Keep it short: on SQLite every other writer waits for it."""
        with self._explained():
            with self._write_turn, self._writer.begin() as connection:
                yield connection
                erased = connection.get_execution_options().get(_ERASING)
            if erased and self.is_sqlite:
                self._empty_log()

    @contextmanager
    def change_schema(self) -> Iterator[sa.Connection]:
        """A transaction that no other process's schema change overlaps."""
        if not self.is_sqlite:
            with self.write() as connection:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
                yield connection
            return
        # SQLite alters a table by dropping it, which with foreign keys on would delete every row that refers to it.
        engine = _sqlite_engine(self.url, "BEGIN IMMEDIATE", foreign_keys=False)
        try:
            with self._explained(), engine.begin() as connection:
                version = connection.exec_driver_sql("PRAGMA schema_version").scalar()
                yield connection
                changed = connection.exec_driver_sql("PRAGMA schema_version").scalar() != version
                if changed and (orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
                    raise ConflictError(f"the migration would leave rows of {orphan.table} without their owner")
        finally:
            engine.dispose()

    def close(self) -> None:
        self._reader.dispose()
        self._writer.dispose()

    def _empty_log(self) -> None:
        """SQLite's log keeps old copies of pages. Each try is short, since it holds up writers until readers leave."""
        deadline = time.monotonic() + WAIT_SECONDS
        # The commit stands whatever happens here, and later ones overwrite the log.
        with suppress(sqlite3.Error), closing(sqlite3.connect(str(self.url.database), _LOG_WAIT_SECONDS)) as emptier:
            while emptier.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] and time.monotonic() < deadline:
                time.sleep(5 * _LOG_WAIT_SECONDS)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError as error:
            raise ConflictError("another request changed the same records at the same time; send this again") from error
        except sa.exc.TimeoutError as error:
            raise DatabaseUnavailableError("the database is too busy to answer; try again shortly") from error
        except sa.exc.DatabaseError as error:
            # The base class itself is a damaged SQLite file. Its other subclasses are faults of a query.
            if type(error) not in (sa.exc.OperationalError, sa.exc.InternalError, sa.exc.DatabaseError):
                raise
            cause = str(error.orig).splitlines()[0]
            names_server = not self.is_sqlite and getattr(error.orig, "sqlstate", None) is None
            fault = DatabaseUnreachableError if names_server else DatabaseUnavailableError
            raise fault(f"the database cannot be used now ({cause})") from error


def leave_no_trace(connection: sa.Connection) -> None:
    """Once this transaction commits, what it deleted is gone from SQLite's files too."""
    connection.execution_options(**{_ERASING: True})


def _parse(text: str) -> sa.URL:
    wanted = "the database URL must be postgresql://user:password@host/name or sqlite:///path"
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise InvalidInputError(wanted) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInputError(wanted)
    return url


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url,
        pool_size=POOL_SIZE,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        pool_use_lifo=True,
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False, allow_nan=False),
        **options,
    )


def _set_on_connect(engine: sa.Engine, setting: str) -> None:
    @sa.event.listens_for(engine, "connect")
    def configure(driver_connection: Any, record: Any) -> None:
        driver_connection.execute(f"SET {setting}")
        driver_connection.commit()


def _use_wal(driver_connection: sqlite3.Connection) -> None:
    """Switching a new file over turns from reading to writing, so SQLite does not wait for another process."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            driver_connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _sqlite_engine(url: sa.URL, begin: str, *, foreign_keys: bool = True) -> sa.Engine:
    engine = _engine(url, connect_args={"timeout": WAIT_SECONDS, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(driver_connection: Any, record: Any) -> None:
        _use_wal(driver_connection)
        for pragma in ("synchronous=FULL", f"foreign_keys={foreign_keys}", "secure_delete=ON"):
            driver_connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def start(connection: sa.Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine
