"""Answers a second from 64 clients, beside a bare FastAPI route that commits one insert on the same database.

Three servers are up at once and take the load in turns: the bare route, Lexigauge with a bank of 1,000, and Lexigauge
with a bank of 10,000 and 10 million stored answers. Starting sessions takes time but does not count as answering.
"""

import argparse
import asyncio
import json
import multiprocessing
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import sqlalchemy as sa
import uvloop
from fastapi import FastAPI

from benchmarks.common import print_table
from lexigauge.db.database import Database
from lexigauge.kit.listening import bind, serve
from lexigauge.kit.processes import exit_on_termination
from tests.support.postgres import Postgres
from tests.support.processes import live_service

CLIENTS, LENGTH = 64, 40
NO_RATE_LIMIT = {"requests_per_address": 10**9, "requests_per_session": 10**9}
learner_numbers = count()


def serve_bare(url, listener):
    database, app = Database(url), FastAPI()
    table = sa.Table("bare", sa.MetaData(), sa.Column("pk", sa.Integer, primary_key=True), sa.Column("item", sa.Text))
    insert = table.insert()
    with database.write() as connection:
        table.create(connection)

    @app.post("/bare")
    def store(answer: dict) -> dict:
        with database.write() as connection:
            connection.execute(insert, {"item": answer["item"]})
        return {"stored": True}

    serve(app, listener)


@contextmanager
def bare_server(url):
    with bind("127.0.0.1", 0) as listener:
        listener.listen(CLIENTS)
        process = multiprocessing.get_context("spawn").Process(target=serve_bare, args=(url, listener))
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()


def fill(api, url, items, stored):
    rows = [f"i{n},word{n},A word{n} here.,a|b|c|d,a,{1 + n * 20_000 // items}" for n in range(items)]
    api.post("/v1/banks", {"id": "timed", "language": "en"})
    api.upload("/v1/banks/timed/items/import", "\n".join(["item,word,sentence,options,answer,rank", *rows]))
    if not stored:
        return
    bank = "(SELECT pk FROM banks WHERE id = 'timed')"
    numbers = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {}) "
    statements = [
        numbers.format(stored // LENGTH)
        + "INSERT INTO learners (id, created_at) SELECT 'past' || n, '2024-01-01 00:00:00.000000' "
        "FROM numbers",
        f"INSERT INTO sittings (bank_pk, learner_pk, started_at) SELECT {bank}, pk, created_at FROM learners",
        numbers.format(LENGTH) + "INSERT INTO responses (sitting_pk, item_pk, outcome) "
        f"SELECT s.pk, (SELECT min(pk) FROM items WHERE bank_pk = {bank}) + s.pk % {items - LENGTH} + n, n % 2 "
        "FROM sittings s CROSS JOIN numbers ORDER BY s.pk",
    ]
    with closing(Database(url)) as database, database.write() as connection:
        if not database.is_sqlite:
            # Checking 20 million references that are right by construction would take minutes.
            statements = ["SET LOCAL session_replication_role = replica", *statements, "ANALYZE"]
        for statement in statements:
            connection.execute(sa.text(statement))


class Client:
    """HTTP by hand, since a client library would take more of the two cores than the server under test."""

    def __init__(self, port, key=None):
        self.port, self.key, self.state, self.random = port, key, None, Random(next(learner_numbers))

    async def post(self, path, body):
        content = json.dumps(body).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.key}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        self.writer.write(head.encode() + content)
        headers = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(headers.split(b"content-length: ")[1].split(b"\r\n")[0]))
        assert headers.startswith(b"HTTP/1.1 2"), reply
        return json.loads(reply)

    async def answer(self):
        if self.key is None:
            await self.post("/bare", {"item": "i1", "choice": 0})
            return
        if self.state is None or self.state["item"] is None:
            # The first tests differ in length, so that the clients do not stay in step.
            length = LENGTH if self.state else self.random.randint(1, LENGTH)
            new = {"bank": "timed", "learner": f"new{next(learner_numbers)}", "max_items": length}
            self.state = await self.post("/v1/sessions", new)
        item = self.state["item"]
        choice = item["options"].index("a" if self.random.random() < 0.62 else "b")
        self.state = await self.post(f"/v1/sessions/{self.state['id']}/answers", {"item": item["id"], "choice": choice})

    async def answer_until(self, deadline):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        answers = 0
        with closing(self.writer):
            while time.perf_counter() < deadline:
                await self.answer()
                answers += 1
        return answers


async def rate(clients, seconds):
    started = time.perf_counter()
    answers = await asyncio.gather(*(client.answer_until(started + seconds) for client in clients))
    return sum(answers) / (time.perf_counter() - started)


def measure(new_url, stored, rounds, seconds):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port = stack.enter_context(bare_server(new_url(folder / "bare")))
        loads = [[Client(port) for _ in range(CLIENTS)]]
        for name, items, answers in (("small", 1000, 0), ("large", 10_000, stored)):
            url = new_url(folder / name)
            api = stack.enter_context(live_service(folder / name, "--no-worker", database_url=url, **NO_RATE_LIMIT))
            fill(api, url, items, answers)
            loads.append([Client(api.server.port, api.key) for _ in range(CLIENTS)])
        _warm_up, *rates = [[uvloop.run(rate(clients, seconds)) for clients in loads] for _ in range(rounds + 1)]
    ratios = [sorted(row[side] / row[side - 1] for row in rates) for side in (1, 2)]
    spreads = [f"{median(ratio):.2f} ({ratio[0]:.2f} to {ratio[-1]:.2f})" for ratio in ratios]
    return [*(round(median(column)) for column in zip(*rates, strict=True)), *spreads]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], action="append")
    parser.add_argument("--stored", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2)
    arguments, rows = parser.parse_args(), []
    exit_on_termination()  # so that the servers are stopped too
    for name in arguments.database or ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            postgres = name == "postgresql" and stack.enter_context(Postgres(durable=True))

            def new_url(path, postgres=postgres):
                return postgres.new_database() if postgres else f"sqlite:///{path}.db"

            rows.append([name, *measure(new_url, arguments.stored, arguments.rounds, arguments.seconds)])
    print_table(["Database", "Bare route", "Small", "Large", "Small / bare", "Large / small"], rows)


if __name__ == "__main__":
    main()
