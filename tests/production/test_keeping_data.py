"""Backups, the move to PostgreSQL and migrations lose nothing."""

import shutil
import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations

from lexigauge.db.columns import all_tables
from lexigauge.db.migrate import migrate
from lexigauge.features.common.context import Context
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.settings import Settings
from tests.support import school
from tests.support.in_process import service_in_process
from tests.support.processes import environment, run


@pytest.fixture
def expected(api, encoder):
    school.enrol(api)
    school.train(api, encoder)
    return school.results(api)


def assert_whole(api, expected, **settings):
    with service_in_process(Context(Settings(**settings))) as reopened:
        old_key = reopened.with_key(api.key)
        assert school.results(old_key) == expected
        # New rows of every numbered table must not collide with the old ones.
        old_key.post("/v1/sessions", {"bank": "words", "learner": "newcomer"})
        reopened.train("calibration", "words")


@pytest.mark.storage
def test_a_restored_backup_gives_the_same_reports(api, expected, backend, tmp_path, request):
    """The procedure of docs/deployment.md, while the service is up."""
    home, restored, url = api.context.settings.home, tmp_path / "restored", None
    restored.mkdir()
    if backend == "sqlite":
        subprocess.run(["sqlite3", home / "lexigauge.db", f".backup {restored / 'lexigauge.db'}"], check=True)
    else:
        postgres, dump = request.getfixturevalue("postgres"), tmp_path / "lexigauge.dump"
        url, source = postgres.new_database(), api.context.settings.database_location()
        subprocess.run([postgres.binaries / "pg_dump", "--format=custom", "--file", dump, source], check=True)
        subprocess.run([postgres.binaries / "pg_restore", "--no-owner", "--dbname", url, dump], check=True)
    shutil.move(home / "models", restored / "models")
    assert_whole(api, expected, home=restored, database_url=url)


def test_one_command_moves_an_installation_to_postgresql(api, expected, postgres):
    home, url = api.context.settings.home, postgres.new_database()
    run(environment(home), "move-database", url)
    assert "not empty" in run(environment(home), "move-database", url, check=False).stderr
    assert_whole(api, expected, home=home, database_url=url)


@pytest.mark.storage
def test_the_migrations_make_the_tables_that_the_code_expects(context):
    with context.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_migration_can_rebuild_a_sqlite_table_without_losing_its_dependants(api):
    api.post("/v1/classes", {"id": "9a", "names": ["One"]})
    with api.database.change_schema() as connection:
        with Operations(MigrationContext.configure(connection)).batch_alter_table("classes", recreate="always"):
            pass
        assert connection.exec_driver_sql("SELECT count(*) FROM class_members").scalar() == 1
    with pytest.raises(ConflictError, match="class_members"), api.database.change_schema() as connection:
        connection.exec_driver_sql("DROP TABLE classes")
    assert api.get("/v1/classes/9a")["size"] == 1


def test_a_database_from_a_newer_version_is_left_alone(context):
    with context.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(ConflictError, match="newer Lexigauge"):
        migrate(context.database)
