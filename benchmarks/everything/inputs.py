"""Simulated banks and learners, and the databases' own tools as floors."""

import subprocess
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

from lexigauge.psychometrics.ranks import DISCRIMINATION, difficulty_from_rank
from lexigauge.psychometrics.response_model import ItemParameters
from tests.support.postgres import find_binaries
from tests.support.simulated_answers import sparse_answers

ANSWERS_EACH = 40


@cache
def english():
    return pl.read_csv(files("lexigauge.features.banks").joinpath("english.csv").read_bytes())


def item_file(random, count):
    """Items drawn from the English bank, under new ids."""
    drawn = english()[random.integers(len(english()), size=count)]
    return drawn.with_columns(item=pl.format("i{}", pl.int_range(count))).write_csv().encode()


def english_answers(random, learners):
    """A `ResponseMatrix` on the English bank's items, each as hard as its rank says, give or take."""
    size = len(english())
    difficulty = difficulty_from_rank(english()["rank"].fill_null(4000).to_numpy()) + random.normal(0, 0.5, size)
    items = ItemParameters(np.full(size, DISCRIMINATION), difficulty, np.full(size, 0.25))
    return sparse_answers(random, random.normal(size=learners), items, ANSWERS_EACH)


def answer_table(answers, prefix):
    """Its learners are `prefix-0`, `prefix-1` and so on."""
    table = pl.DataFrame(
        {"learner": answers.sitting, "item": english()["item"][answers.item], "correct": answers.outcome}
    )
    return table.with_columns(learner=pl.format(prefix + "-{}", "learner"))


def new_bank(bench, items=None):
    bank = bench.api.post("/v1/banks", {"id": bench.new_id(), "language": "en"})["id"]
    if items:
        bench.api.upload(f"/v1/banks/{bank}/items/import", items)
    return bank


def new_class(bench, size, bank="english"):
    """Of learners who have each taken one test."""
    name = bench.new_id()
    table = answer_table(english_answers(bench.random, size), name)
    bench.api.upload(f"/v1/banks/{bank}/responses/import", table.write_csv())
    bench.api.post("/v1/classes", {"id": name, "learners": table["learner"].unique().to_list()})
    return name


class Shell:
    """`sqlite3` on a file of its own, or `psql`: CSV in and out of tables with no keys."""

    def __init__(self, bench):
        self._bench, self._settings = bench, bench.context.settings

    def load(self, file):
        table = self._bench.new_id()
        if self._bench.database.is_sqlite:
            self._run(f".import --csv {file} {table}")
        else:
            with file.open() as lines:
                columns = ", ".join(f"{name} text" for name in next(lines).split(","))
            self._run(f"CREATE TABLE {table} ({columns})", rf"\copy {table} FROM '{file}' CSV HEADER")
        return table

    def dump(self, table):
        self._run(f"SELECT * FROM {table}" if self._bench.database.is_sqlite else f"COPY {table} TO STDOUT CSV")

    def _run(self, *statements):
        if self._bench.database.is_sqlite:
            command = ["sqlite3", "-csv", self._settings.home / "floor.db", *statements]
        else:
            options = [f"--command={statement}" for statement in statements]
            command = [find_binaries() / "psql", "--no-psqlrc", self._settings.database_location(), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def fetch_answers(bench, bank, prefix=""):
    """The floor of whatever is computed from stored answers: the driver fetching them, and nothing else."""
    owners = "SELECT pk FROM learners WHERE id >= :prefix AND id < :prefix || '~'"
    query = (
        "SELECT sitting_pk, item_pk, outcome FROM responses WHERE sitting_pk IN (SELECT pk FROM sittings WHERE "
        f"bank_pk = (SELECT pk FROM banks WHERE id = :bank) AND learner_pk IN ({owners}))"
    )
    with bench.database.read() as connection:
        assert connection.connection.execute(query, {"bank": bank, "prefix": prefix}).fetchall()
