"""Imports and exports, beside the database shell's own, and the bank check."""

from functools import cache
from types import SimpleNamespace

import polars as pl

from benchmarks.essays.data import records
from benchmarks.everything.inputs import ANSWERS_EACH, Shell, answer_table, english_answers, item_file, new_bank
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.check import check_items
from lexigauge.features.banks.item_files import export_items, import_items, read_items
from lexigauge.features.classes.roster import export_roster, import_roster
from lexigauge.features.classes.service import get_class
from lexigauge.features.essays.files import export_essays, import_essays
from lexigauge.features.responses.exporting import export_responses
from lexigauge.features.responses.service import import_responses
from lexigauge.kit.tables import Format, write_table


def measure(bench):
    measure_answers(bench)
    _items(bench)
    _rosters(bench)
    _essays(bench)


def measure_answers(bench):
    def make(size):
        table = answer_table(english_answers(bench.random, size // ANSWERS_EACH), bench.new_id())
        return new_bank(bench), table.write_csv().encode()

    def export(bank):
        return bench.in_bank(bank, lambda connection, bank: export_responses(connection, SYSTEM, bank))

    paths = "/v1/banks/{}/responses/import", "/v1/banks/{}/exports/responses"
    _both_ways(bench, "responses", 100_000, "answers", make, paths, import_responses, export)


def _items(bench):
    def make(size):
        return new_bank(bench), item_file(bench.random, size)

    paths = "/v1/banks/{}/items/import", "/v1/banks/{}/exports/items"
    stored = _both_ways(
        bench, "items", 1500, "items", make, paths, import_items, lambda bank: bench.in_bank(bank, export_items)
    )
    items = cache(lambda content: read_items(content, "csv").items)
    bench.compare(
        "check a bank",
        1500,
        "items",
        lambda given: Shell(bench).dump(given.table),
        stored,
        http=lambda given: bench.download(f"/v1/banks/{given.owner}/check"),
        page=lambda given: bench.page(f"/admin/banks/{given.owner}/check"),
        cli=lambda given: ["check", given.file],
        python=lambda given: check_items(items(given.content), "en"),
    )


def _rosters(bench):
    def make(size):
        names = (f"Learner {number}" for number in bench.random.integers(10**9, size=size))
        return bench.api.post("/v1/classes", {"id": bench.new_id()})["id"], "\n".join(["name", *names]).encode()

    def export(class_id):
        with bench.database.read() as connection:
            return export_roster(connection, get_class(connection, SYSTEM, class_id))

    paths = "/v1/classes/{}/learners/import", "/v1/classes/{}/exports/learners"
    _both_ways(bench, "roster", 300, "names", make, paths, import_roster, export)


def _essays(bench):
    texts = pl.Series([row["text"] for row in records("cows", ["train"])])

    def make(size):
        """All by one learner, so that they can be exported alone, and in a language that no model would score."""
        learner, drawn = bench.new_id(), texts[bench.random.integers(len(texts), size=size)]
        table = pl.DataFrame({"text": drawn, "learner": learner, "language": "pt", "written": "2025-03-14"})
        return learner, table.with_columns(text=pl.format("{} {}", "text", pl.int_range(size))).write_csv().encode()

    def store(database, caller, learner, *file):
        return import_essays(database, caller, *file)

    def export(learner):
        with bench.database.read() as connection:
            return export_essays(connection, SYSTEM, learner)

    _both_ways(
        bench, "essays", 300, "essays", make, ("/v1/essays/import", "/v1/essays/export?learner={}"), store, export
    )


def _both_ways(bench, name, usual, unit, make_file, paths, store, export):
    """`make_file` gives what the file is for (a bank, a class or a learner) and its bytes. Returns stored inputs."""
    shell, by_learner = Shell(bench), name == "essays"

    def make(size):
        owner, content = make_file(size)
        return SimpleNamespace(owner=owner, content=content, file=bench.save(content))

    def upload(given):
        bench.api.upload(paths[0].format(given.owner), given.content)

    @cache
    def stored(size):
        upload(given := make(size))
        given.table = shell.load(given.file)
        return given

    bench.compare(
        f"import {name}",
        usual,
        unit,
        lambda given: shell.load(given.file),
        make,
        http=upload,
        cli=lambda given: ["import", name, *([] if by_learner else [given.owner]), given.file],
        python=lambda given: store(bench.database, SYSTEM, given.owner, given.content, "csv"),
    )
    bench.compare(
        f"export {name}",
        usual,
        unit,
        lambda given: shell.dump(given.table),
        stored,
        http=lambda given: bench.download(paths[1].format(given.owner)),
        cli=lambda given: ["export", name, *(["--learner"] if by_learner else []), given.owner],
        python=lambda given: write_table(export(given.owner), Format.CSV),
    )
    return stored
