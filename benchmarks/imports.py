"""A million simulated answers: what their import holds up, and importing and reading them again.

python -m benchmarks.imports [--answers N]
"""

import argparse
import tempfile
import time
from contextlib import closing, contextmanager

import numpy as np

from benchmarks.common import best_seconds, print_table
from benchmarks.everything.inputs import ANSWERS_EACH, answer_table, english_answers
from lexigauge.db.database import Database
from lexigauge.db.migrate import migrate
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.schemas import NewBank
from lexigauge.features.banks.service import create_bank
from lexigauge.features.responses.bulk import load_answers
from lexigauge.features.responses.service import import_responses
from tests.support.postgres import Postgres

HEADER = ("Seconds", "Import", "Its longest transaction", "The same file again", "Reading the answers for a model")


class TimedDatabase(Database):
    longest_write = 0.0

    @contextmanager
    def write(self):
        start = time.perf_counter()
        with super().write() as connection:
            yield connection
        self.longest_write = max(self.longest_write, time.perf_counter() - start)


def measure(url, answers):
    file = answers.write_csv().encode()
    with closing(TimedDatabase(url)) as database:
        migrate(database)
        with database.write() as connection:
            bank = create_bank(connection, SYSTEM, NewBank(id="b", language="en"))
        database.longest_write = 0.0
        first, again = (best_seconds(lambda: import_responses(database, SYSTEM, "b", file, "csv"), 1) for _ in range(2))
        with database.read() as connection:
            assert len(load_answers(connection, bank.pk)) == len(answers)
            reading = best_seconds(lambda: load_answers(connection, bank.pk), 1)
    return first, database.longest_write, again, reading


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    learners = parser.parse_args().answers // ANSWERS_EACH
    answers = answer_table(english_answers(np.random.default_rng(0), learners), "learner")
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        results = {
            "SQLite": measure(f"sqlite:///{folder}/lexigauge.db", answers),
            "PostgreSQL": measure(postgres.new_database(), answers),
            "PostgreSQL, checking each key": measure(postgres.new_database_of_plain_role(), answers),
        }
    print_table(HEADER, [[name, *(f"{each:.2f}" for each in seconds)] for name, seconds in results.items()])


if __name__ == "__main__":
    main()
