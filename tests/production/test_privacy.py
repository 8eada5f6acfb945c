import pytest
import sqlalchemy as sa

from lexigauge.db.columns import all_tables
from tests.support import school

pytestmark = pytest.mark.storage


def rows_of(database, learner_pk):
    with database.read() as connection:
        return {
            table.name: connection.scalar(sa.select(sa.func.count()).where(table.c.learner_pk == learner_pk))
            for table in all_tables().tables.values()
            if "learner_pk" in table.c
        }


def everything(database):
    with database.read() as connection:
        return str([connection.execute(sa.select(table)).all() for table in all_tables().tables.values()])


def test_an_export_holds_all_of_a_learner_and_erasure_leaves_none(api, encoder):
    made = school.enrol(api)
    api.train("calibration", "words")
    versions = [api.train("knowledge", "words", encoder=encoder, epochs=1)["version"] for _ in range(2)]
    data = api.get("/v1/learners/s0/export")
    with api.database.read() as connection:
        pk = connection.scalar(sa.text("SELECT pk FROM learners WHERE id = 's0'"))

    # A new table of learners' data fails this until the export has it too.
    assert rows_of(api.database, pk) == {
        "class_members": len(data["classes"]),
        "essays": len(data["essays"]),
        "learner_vectors": len(data["vectors"]),
        "personal_links": len(data["links"]),
        "sittings": len({answer["sitting"] for answer in data["responses"]["words"]}),
    }
    assert [vector["version"] for vector in data["vectors"]] == versions
    assert (len(data["responses"]["words"]), data["sessions"][0]["id"]) == (61, made.session["id"])

    traces = ["'s0'", "Simulated Learner", made.session["id"], data["essays"][0]["text"]]
    assert all(trace in everything(api.database) for trace in traces)
    api.delete("/v1/learners/s0")
    assert not any(rows_of(api.database, pk).values())
    assert not any(trace in everything(api.database) for trace in traces)
    api.with_key(made.link).post("/v1/links/open", expect=401)
    assert api.get(f"{school.BANK}/learners/s1/report")["answers"] == 60
