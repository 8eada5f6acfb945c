import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from lexigauge.db.database import Database
from lexigauge.db.migrate import migrate
from lexigauge.features.common.context import Context
from lexigauge.kit.settings import Settings
from tests.support.in_process import service_in_process
from tests.support.postgres import Postgres, find_binaries

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A developer's own installation must be out of the tests' reach.
for name in [name for name in os.environ if name.startswith("LEXIGAUGE_") and name != "LEXIGAUGE_DATASETS"]:
    del os.environ[name]


_default_rng = np.random.default_rng


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Live sessions choose items with fresh entropy. In this process they draw the same numbers in every run."""
    seeds = np.random.SeedSequence(0)
    np.random.default_rng = lambda seed=None: _default_rng(seeds.spawn(1)[0] if seed is None else seed)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("storage") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["sqlite", "postgresql"])


@pytest.fixture
def backend():
    """SQLite, unless the test is marked `storage` and so runs on both."""
    return "sqlite"


@pytest.fixture(scope="session")
def postgres():
    if not find_binaries():
        pytest.skip("PostgreSQL's binaries are not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_postgres(postgres):
    """The name of a template, since copying a database is quicker than migrating one."""
    database = Database(postgres.new_database())
    migrate(database)
    database.close()
    return database.url.database


@pytest.fixture
def context(backend, tmp_path, request):
    """An empty, migrated installation."""
    url = None
    if backend == "postgresql":
        url = request.getfixturevalue("postgres").new_database(request.getfixturevalue("migrated_postgres"))
    context = Context(Settings(home=tmp_path / "home", database_url=url))
    migrate(context.database)
    yield context
    context.database.close()


@pytest.fixture
def api(context):
    """An admin's client of the service, run in this process."""
    with service_in_process(context) as api:
        yield api


@pytest.fixture(scope="session")
def datasets():
    """The folder of real data, which is not part of the repository."""
    folder = os.environ.get("LEXIGAUGE_DATASETS")
    if not folder:
        pytest.skip("LEXIGAUGE_DATASETS does not name the folder of real data")
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so a skip there hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
