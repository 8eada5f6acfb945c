import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.responses import importing, staging
from lexigauge.features.responses.service import import_responses
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.tables import Format

BANK = "/v1/banks/b"
IMPORT = f"{BANK}/responses/import"
ITEMS = "item,word,options,answer\ncasa,casa,house|dog|=1+1,house\nperro,perro,cat|dog,dog\n"
FIRST = "learner,item,correct\n007,casa,1\n007,perro,0\nNA,casa,0\nNA,sol,1\n"


@pytest.fixture
def api(api):
    api.post("/v1/banks", {"id": "b", "language": "es"})
    api.upload(f"{BANK}/items/import", ITEMS)
    return api


@pytest.fixture
def in_chunks(monkeypatch):
    monkeypatch.setattr(importing, "SMALL_IMPORT", 0)
    monkeypatch.setattr(staging, "CHUNK_ROWS", 10)


def stored(api, *fields, bank=BANK):
    rows = api.get(f"{bank}/responses", limit=1000)["items"]
    return sorted(tuple(row[field] for field in fields or ("learner", "item", "outcome")) for row in rows)


def sitting_sizes(api, learner):
    labels = [row["sitting"] for row in api.get(f"{BANK}/responses", learner=learner)["items"]]
    return [labels.count(label) for label in dict.fromkeys(labels)]


def ids(api, path):
    return [record["id"] for record in api.get(path)["items"]]


def raw_count(api, table):
    with api.database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def many(learners=12):
    return "learner,item,chosen,correct\n" + "".join(f"p{n},casa,dog,\np{n},sol,,1\n" for n in range(learners))


@pytest.mark.storage
def test_an_import_creates_learners_and_items_and_counts_once(api):
    counts = api.upload(IMPORT, FIRST)
    assert counts == {"imported": 4, "already_stored": 0, "learners_created": 2, "items_created": 1}
    assert ids(api, "/v1/learners") == ["007", "NA"]
    assert api.get(f"{BANK}/items/sol")["revision"] == 1

    assert api.upload(IMPORT, FIRST)["imported"] == 0
    assert api.upload(IMPORT, "Learner;sol;perro;casa\r\nNA;yes;;no\r\n007;;no;yes\r\n")["imported"] == 0
    py_irt = json.dumps({"subject_id": "007", "responses": {"perro": 0, "casa": 1}})
    assert api.upload(IMPORT, py_irt, "application/x-ndjson")["imported"] == 0

    assert api.upload(IMPORT, FIRST + "007,sol,1\nnew,sol,0\n")["imported"] == 2
    assert sitting_sizes(api, "007") == [3]


def test_a_retest_is_kept_whole_though_some_answers_agree(api):
    retest = "learner,item,correct\n007,casa,1\n007,perro,1\n"
    api.upload(IMPORT, FIRST)
    assert api.upload(IMPORT, retest)["imported"] == 2
    assert sitting_sizes(api, "007") == [2, 2]
    both = FIRST + retest.partition("\n")[2]
    assert [api.upload(IMPORT, file)["imported"] for file in (FIRST, retest, both)] == [0, 0, 0]


@pytest.mark.parametrize("tell_apart", [("date=2025-01-10", "date=2025-03-10"), ("sitting=pre", "sitting=post")])
def test_the_same_answers_on_another_occasion_are_kept(api, tell_apart):
    assert [api.upload(f"{IMPORT}?{query}", FIRST)["imported"] for query in tell_apart * 2] == [4, 4, 0, 0]
    assert sitting_sizes(api, "007") == [2, 2]


@pytest.mark.storage
def test_sittings_follow_pauses_and_survive_a_spreadsheet_dropping_the_seconds(api):
    def file(*times):
        rows = zip(("casa", "perro", "casa"), times, strict=True)
        return "learner,item,correct,answered_at\n" + "".join(f"a,{item},1,{time}\n" for item, time in rows)

    assert (
        api.upload(IMPORT, file("2025-01-20T23:59:10Z", "2025-01-21T01:00:20+01:00", "2025-02-20 09:00:30"))["imported"]
        == 3
    )
    assert sitting_sizes(api, "a") == [2, 1]
    assert api.upload(IMPORT, file("1/20/2025 23:59", "1/21/2025 0:00", "2/20/2025 9:00"))["imported"] == 0
    assert api.upload(IMPORT, file("20.01.2025", "21.01.2025", "20.02.2025"))["imported"] == 0


def test_an_item_answered_twice_in_a_file_is_stored_twice_but_not_four_times(api):
    file = "learner,item,correct\na,casa,1\na,casa,1\n"
    assert [api.upload(IMPORT, text)["imported"] for text in (file, file, file + "a,casa,0\n")] == [2, 0, 1]
    assert sitting_sizes(api, "a") == [3]


def test_changing_an_item_does_not_make_an_old_file_new(api):
    file = "learner,item,chosen\na,casa,dog\na,perro,dog\n"
    api.upload(IMPORT, file)
    api.patch(f"{BANK}/items/casa", {"answer": "dog"})
    api.patch(f"{BANK}/items/perro", {"word": "perra"})
    assert api.upload(IMPORT, file)["imported"] == 0
    assert stored(api, "item", "outcome", "revision") == [("casa", "right", 1), ("perro", "right", 1)]


@pytest.mark.parametrize("format", Format)
def test_an_export_gives_back_the_import(api, format):
    api.upload(
        IMPORT,
        "learner,item,chosen,correct,outcome,answered_at,duration_ms,sitting\n"
        "=cmd,casa,=1+1,,,2025-01-20T10:00:00.25Z,1500,pre\n=cmd,perro,?,,,2025-01-20T10:01:00Z,,pre\n"
        "007,casa,,,skipped,,,\n007,perro,,,timed out,,,\n007,sol,día,1,,,,\n",
    )
    exported = api.request("GET", f"{BANK}/exports/responses", params={"format": format})
    assert exported.headers["content-type"].startswith(format.media_type)
    assert api.upload(IMPORT, exported.content, format.media_type)["imported"] == 0

    api.post("/v1/banks", {"id": "c", "language": "es"})
    api.upload("/v1/banks/c/items/import", ITEMS)
    api.upload("/v1/banks/c/responses/import", exported.content, format.media_type)
    assert api.get("/v1/banks/c/responses") == api.get(f"{BANK}/responses")
    assert stored(api, "learner", "item", "outcome", "chosen", "duration_ms", "answered_at") == [
        ("007", "casa", "skipped", None, None, None),
        ("007", "perro", "timed_out", None, None, None),
        ("007", "sol", "right", "día", None, None),
        ("=cmd", "casa", "wrong", "=1+1", 1500, "2025-01-20T10:00:00.250000Z"),
        ("=cmd", "perro", "dont_know", None, None, "2025-01-20T10:01:00Z"),
    ]


@pytest.mark.storage
def test_json_answers_join_one_sitting_and_can_be_sent_again(api):
    for item in ("casa", "perro", "casa"):
        assert api.post(f"{BANK}/responses", {"learner": "a", "item": item, "chosen": "dog"})["imported"] == 1
    assert sitting_sizes(api, "a") == [3]
    batch = {
        "responses": [{"learner": "b", "item": "casa", "outcome": "dont_know", "answered_at": "2025-01-20T10:00:05Z"}]
    }
    assert [api.post(f"{BANK}/responses/batch", batch)["imported"] for _ in range(2)] == [1, 0]
    assert api.post(f"{BANK}/responses/batch", {"responses": []})["imported"] == 0
    exported = api.request("GET", f"{BANK}/exports/responses").content
    assert api.upload(IMPORT, exported) == {
        "imported": 0,
        "already_stored": 4,
        "learners_created": 0,
        "items_created": 0,
    }


def test_one_bad_answer_stores_none(api):
    good, bad = {"learner": "a", "item": "sol", "correct": True}, {"learner": "a", "item": "casa", "correct": True}
    problem = api.post(f"{BANK}/responses/batch", {"responses": [good, bad | {"chosen": "dog"}]}, expect=422)
    assert problem["detail"].startswith('responses.1.chosen: "dog" and the score disagree')
    assert api.upload(IMPORT, FIRST + "x,casa,maybe\n", expect=422)["detail"].startswith('row 6, column "correct"')
    api.upload(IMPORT, FIRST, "application/pdf", expect=415)
    assert (stored(api), ids(api, "/v1/learners"), ids(api, f"{BANK}/items")) == ([], [], ["casa", "perro"])


@pytest.mark.storage
def test_pages_cover_every_answer_once(api):
    api.upload(IMPORT, many(4) + "p0,sol,,1\n")
    seen, page = [], {"next": None}
    while page["next"] or not seen:
        page = api.get(f"{BANK}/responses", limit=2, **({"after": page["next"]} if seen else {}))
        seen += page["items"]
    assert len(seen) == 9
    assert seen == api.get(f"{BANK}/responses")["items"]


def test_a_teacher_imports_and_exports_only_for_their_own_learners(api):
    api.upload(IMPORT, FIRST)
    teacher = api.as_role("teacher")
    teacher.post("/v1/classes", {"id": "c", "names": ["Ana"]})
    [ana] = ids(teacher, "/v1/classes/c/learners")
    for stranger in ("007", "nobody"):
        teacher.upload(IMPORT, f"learner,casa\n{ana},1\n{stranger},1\n", expect=404)
    assert "only an admin" in teacher.upload(IMPORT, f"learner,luna\n{ana},1\n", expect=422)["detail"]
    teacher.upload(IMPORT, f"learner,casa\n{ana},1\n")
    assert stored(teacher) == [(ana, "casa", "right")]
    assert teacher.get(f"{BANK}/responses", learner="007")["items"] == []
    exported = teacher.request("GET", f"{BANK}/exports/responses").text
    assert [row["learner"] for row in csv.DictReader(io.StringIO(exported))] == [ana]


def import_with(api, file, between_chunks):
    """Runs `between_chunks` once, when some of the answers have been written."""
    pending = [between_chunks]

    def progress(share, stage):
        if share and pending:
            pending.pop()()

    imported = import_responses(api.database, SYSTEM, "b", file.encode(), "csv", progress=progress)
    assert not pending
    return imported


@pytest.mark.storage
def test_a_large_import_is_unseen_until_it_ends_and_lets_others_write(api, in_chunks):
    def look():
        assert raw_count(api, responses) == 10
        assert (stored(api), ids(api, "/v1/learners"), ids(api, f"{BANK}/items")) == ([], [], ["casa", "perro"])
        api.post("/v1/learners", {"id": "p3"})

    imported = import_with(api, many(), look)
    assert (imported.imported, imported.learners_created, len(stored(api))) == (24, 11, 24)


@pytest.mark.storage
def test_what_a_killed_import_leaves_is_unseen_and_then_deleted(api, in_chunks, monkeypatch):
    def die():
        raise KeyboardInterrupt

    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        killed.setattr(staging, "discard_imports", lambda *arguments: None)
        import_with(api, many(), die)
    assert (stored(api), ids(api, "/v1/learners"), ids(api, f"{BANK}/items")) == ([], [], ["casa", "perro"])
    assert api.upload(IMPORT, many())["imported"] == 24
    assert raw_count(api, responses) == 34

    monkeypatch.setattr(staging, "ABANDONED_AFTER", timedelta(0))
    staging.discard_imports(api.database)
    assert (raw_count(api, responses), raw_count(api, sittings), len(stored(api))) == (24, 12, 24)


@pytest.mark.storage
def test_the_same_large_file_sent_twice_at_once_is_stored_once(api, in_chunks):
    assert import_with(api, many(), lambda: api.upload(IMPORT, many())).already_stored == 24
    assert raw_count(api, responses) == 24


@pytest.mark.storage
def test_the_same_small_file_sent_by_many_at_once_is_stored_once(api):
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: api.upload(IMPORT, FIRST)["imported"], range(4))) == 4


def test_a_key_changed_during_an_import_marks_its_answers(api, in_chunks):
    import_with(api, many(), lambda: api.patch(f"{BANK}/items/casa", {"answer": "dog"}))
    assert set(stored(api, "outcome")) == {("right",)}


def test_real_answers_come_back_unchanged(api, datasets):
    folder = datasets / "vocabulary/orev"
    assert api.upload(f"{BANK}/items/import", (folder / "items.csv").read_bytes())["created"] == 52
    given = (folder / "responses.csv").read_text()
    assert [api.upload(IMPORT, given)["imported"] for _ in range(2)] == [30_212, 0]
    exported = api.request("GET", f"{BANK}/exports/responses").text
    assert sorted(row[:3] for row in csv.reader(io.StringIO(exported))) == sorted(csv.reader(io.StringIO(given)))


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_large_import_into_a_small_database_does_not_scan_a_table_for_each_row(api):
    api.upload(IMPORT, many(10))
    with api.database.write() as connection:
        connection.exec_driver_sql("ANALYZE")
    api.upload(f"{IMPORT}?sitting=second", many(10))
    api.upload(f"{IMPORT}?sitting=third", many(1500))
    with api.database.write() as connection:
        connection.exec_driver_sql("SELECT pg_stat_force_next_flush()")
    with api.database.write() as connection:
        scanned = connection.scalar(sa.text("SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'sittings'"))
    assert scanned < 100 * 1500


@pytest.mark.storage
def test_erasure_reaches_an_import_that_is_under_way_and_stops_it(api, in_chunks):
    def erase():
        api.delete("/v1/learners/p3")
        with api.database.read() as connection:
            assert "p3" not in connection.scalars(sa.select(sittings.c.staged_learner)).all()

    api.post("/v1/learners", {"id": "p3"})
    with pytest.raises(ConflictError, match="erased"):
        import_with(api, many(), erase)
    assert (ids(api, "/v1/learners"), raw_count(api, sittings), raw_count(api, responses)) == ([], 0, 0)


def test_a_date_of_digits_alone_is_not_taken_for_seconds_since_1970(api):
    assert "2025-01-31" in api.upload(f"{IMPORT}?date=20250131", FIRST, expect=422)["detail"]
    answer = {"learner": "ana", "item": "casa", "correct": True, "answered_at": "20250131"}
    assert "2025-01-31" in api.post(f"{BANK}/responses", answer, expect=422)["detail"]
