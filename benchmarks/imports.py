"""A million simulated answers: importing beside the database's own bulk load, reading back, and exporting.

python -m benchmarks.imports [--answers N] [--database sqlite|postgresql]
"""

import argparse
import csv
import io
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import polars as pl
import psycopg

from benchmarks.common import print_table
from lexigauge.db.database import Database
from lexigauge.db.frames import insert_frame
from lexigauge.db.migrate import migrate
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.responses import sittings
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.schemas import NewBank
from lexigauge.features.banks.service import create_bank
from lexigauge.features.responses.bulk import load_answers
from lexigauge.features.responses.exporting import export_responses
from lexigauge.features.responses.service import import_responses
from lexigauge.kit.clock import now
from lexigauge.kit.tables import Format, write_table
from tests.support.postgres import Postgres

ITEMS, ANSWERS_EACH = 2000, 40


def simulated_answers(count):
    random = np.random.default_rng(0)
    learners = count // ANSWERS_EACH
    asked = np.concatenate([random.choice(ITEMS, ANSWERS_EACH, replace=False) for _ in range(learners)])
    who = np.arange(learners).repeat(ANSWERS_EACH)
    return pl.DataFrame({"learner": who + 1, "item": asked + 1, "correct": random.integers(2, size=len(who))})


class TimedDatabase(Database):
    longest_write = 0.0

    @contextmanager
    def write(self):
        start = time.perf_counter()
        with super().write() as connection:
            yield connection
        self.longest_write = max(self.longest_write, time.perf_counter() - start)


def empty_bank(url):
    database = TimedDatabase(url)
    migrate(database)
    with database.write() as connection:
        bank = create_bank(connection, SYSTEM, NewBank(id="b", language="en"))
    database.longest_write = 0.0
    return database, bank


def seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def bulk_load(url, table, text):
    """COPY, or the `executemany` in one transaction that stands for SQLite's `.import`."""
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection, connection:
            connection.execute("PRAGMA foreign_keys=ON")
            connection.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", csv.reader(io.StringIO(text)))
    else:
        with psycopg.connect(url) as connection, connection.cursor().copy(f"COPY {table} FROM STDIN CSV") as copy:
            copy.write(text)


def floors(url, answers, named):
    """Into the product's own table with the ids already numbers, and into a table with no key or constraint."""
    database, bank = empty_bank(url)
    with database.write() as connection:
        insert_frame(connection, items, pl.select(id=pl.int_range(ITEMS).cast(str), bank_pk=bank.pk, created_at=now()))
        insert_frame(connection, sittings, answers.select(pk="learner", started_at=now()).unique())
        connection.exec_driver_sql("CREATE TABLE bare (learner text, item text, correct smallint)")
    database.close()
    numbered, text = (frame.write_csv(include_header=False) for frame in (answers, named))
    own_table = seconds(lambda: bulk_load(url, "responses (sitting_pk, item_pk, outcome)", numbered))
    return own_table, seconds(lambda: bulk_load(url, "bare", text))


def measure(new_url, answers):
    named = answers.with_columns(pl.format("learner-{}", "learner").alias("learner"), item=pl.format("item-{}", "item"))
    own_table, bare_table = floors(new_url(), answers, named)
    database, bank = empty_bank(new_url())
    file = named.write_csv().encode()
    first, again = (seconds(lambda: import_responses(database, SYSTEM, "b", file, "csv")) for _ in range(2))
    with database.read() as connection:
        assert len(load_answers(connection, bank.pk)) == len(answers)
        reading = seconds(lambda: load_answers(connection, bank.pk))
        exporting = seconds(lambda: write_table(export_responses(connection, SYSTEM, bank), Format.CSV))
    database.close()
    return {
        "Import": f"{first:.1f} s",
        "Bulk load into the same table": f"{own_table:.1f} s (import: {first / own_table:.1f}x)",
        "Bulk load into a table with no keys": f"{bare_table:.1f} s (import: {first / bare_table:.1f}x)",
        "The import's longest transaction": f"{database.longest_write:.2f} s",
        "The same file again": f"{again:.1f} s",
        "Reading the answers for a model": f"{reading:.2f} s",
        "Export as CSV": f"{exporting:.1f} s",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], action="append")
    options = parser.parse_args()
    answers, results = simulated_answers(options.answers), {}
    with ExitStack() as stack:

        def new_sqlite():
            return f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/lexigauge.db"

        for name in options.database or ["sqlite", "postgresql"]:
            new_url = new_sqlite if name == "sqlite" else stack.enter_context(Postgres(durable=True)).new_database
            results[name] = measure(new_url, answers)
    columns = list(results.values())
    print_table(["", *results], [[row, *(column[row] for column in columns)] for row in columns[0]])


if __name__ == "__main__":
    main()
