import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from lexigauge.db import database as databases
from lexigauge.db.copy import copy_to_postgresql
from lexigauge.db.database import Database
from lexigauge.db.migrate import migrate
from lexigauge.db.tables.learners import learners
from lexigauge.kit.errors import DatabaseUnavailableError
from lexigauge.kit.progress import no_progress
from lexigauge.kit.settings import Settings
from tests.support.postgres import free_port
from tests.support.processes import environment, run


@pytest.mark.parametrize("name", ["what?", "a%20b", "año #1"])
def test_the_database_is_inside_a_home_of_any_name(tmp_path, name):
    with closing(Database(Settings(home=tmp_path / name).database_location())) as database:
        migrate(database)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [tmp_path / name / "lexigauge.db"]


def test_a_first_start_waits_for_another_that_is_making_the_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "new.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, other.rollback).start()
        with closing(Database(f"sqlite:///{tmp_path}/new.db")) as database, database.read() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.storage
def test_two_commands_start_at_once_on_an_empty_database(backend, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if backend == "postgresql" else None
    env = environment(tmp_path / "home", database_url=url)
    with ThreadPoolExecutor() as pool:
        keys = pool.map(lambda role: run(env, "keys", "create", "--role", role).stdout, ["admin", "tutor"])
    assert len(set(keys)) == 2


def test_a_damaged_file_is_named_as_the_cause(tmp_path):
    (tmp_path / "bad.db").write_text("not SQLite" * 1000)
    with pytest.raises(DatabaseUnavailableError, match="not a database"):
        migrate(Database(f"sqlite:///{tmp_path}/bad.db"))


def test_erased_text_is_gone_from_the_files_and_a_long_read_stalls_no_writer(api):
    def stored():
        # In another process, since closing a file in this one would drop SQLite's locks on it.
        return subprocess.check_output(["cat", *api.context.settings.home.glob("lexigauge.db*")])

    api.post("/v1/learners", {"id": "ana", "groups": {str(n): "a private note " * 13 for n in range(50)}})
    with ThreadPoolExecutor() as pool, api.database.read() as reading:
        reading.execute(sa.select(learners)).all()
        erasure = pool.submit(api.delete, "/v1/learners/ana")
        while api.request("GET", "/v1/learners/ana").is_success:
            time.sleep(0.01)
        api.post("/v1/learners", {"id": "ben"})
        assert not erasure.done()
        assert b"private note" in stored()
    erasure.result()
    assert b"private note" not in stored()


def test_only_the_log_says_where_an_unreachable_database_is(api, caplog):
    port = str(free_port())
    api.context.database = Database(f"postgresql://someone@127.0.0.1:{port}/lexigauge")
    detail = api.get("/readyz", expect=503)["detail"]
    assert "cannot be reached" in detail
    assert port not in detail
    assert port in caplog.text


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_machine_that_vanishes_in_a_transaction_does_not_keep_its_locks(context, monkeypatch):
    monkeypatch.setattr(databases, "SILENT_SECONDS", 0.2)
    insert = learners.insert().values(id="ana")

    def vanish():
        with closing(Database(context.settings.database_location())) as vanishing, vanishing.write() as silent:
            silent.execute(insert)
            with context.database.write() as connection:
                connection.exec_driver_sql("SET LOCAL lock_timeout = '5s'")
                connection.execute(insert)

    with pytest.raises(DatabaseUnavailableError, match=r"idle-in-transaction|closed the connection"):
        vanish()
    with context.database.read() as connection:
        assert connection.scalars(sa.select(learners.c.id)).all() == ["ana"]


def test_a_target_that_fails_during_a_move_is_named_as_the_cause(api, postgres, migrated_postgres):
    def move(target):
        with api.database.read() as old, target.write() as new:
            new.exec_driver_sql("SET TRANSACTION READ ONLY")
            copy_to_postgresql(old, new, no_progress)

    target = Database(postgres.new_database(migrated_postgres))
    with closing(target), pytest.raises(DatabaseUnavailableError, match="read-only"):
        move(target)
