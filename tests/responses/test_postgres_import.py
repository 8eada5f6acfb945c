"""Large imports skip PostgreSQL's checks of foreign keys where the role may, and only for themselves."""

import pytest
import sqlalchemy as sa

from lexigauge.db.migrate import migrate
from lexigauge.db.statements import references_trusted
from lexigauge.db.tables.responses import responses
from lexigauge.features.common.context import Context
from lexigauge.features.responses import importing, staging
from lexigauge.kit.settings import Settings
from tests.support.in_process import service_in_process


@pytest.fixture(params=["new_database", "new_database_of_plain_role"])
def context(request, postgres, tmp_path):
    context = Context(Settings(home=tmp_path, database_url=getattr(postgres, request.param)()))
    migrate(context.database)
    yield context
    context.database.close()


def test_erasure_reaches_the_answers_of_a_large_import(context, monkeypatch):
    monkeypatch.setattr(importing, "SMALL_IMPORT", 0)
    monkeypatch.setattr(staging, "CHUNK_ROWS", 10)
    file = "learner,item,correct\n" + "".join(f"l{row // 25},i{row % 25},1\n" for row in range(50))
    with service_in_process(context) as api:
        api.post("/v1/banks", {"id": "b", "language": "es"})
        assert api.upload("/v1/banks/b/responses/import", file)["imported"] == 50
        api.delete("/v1/learners/l0")
    with context.database.read() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(responses)) == 25


def test_keys_are_checked_again_after_the_block(context):
    with context.database.write() as connection:
        with references_trusted(connection):
            pass
        with pytest.raises(sa.exc.IntegrityError), connection.begin_nested():
            connection.execute(responses.insert().values(sitting_pk=1, item_pk=1, outcome=1))
