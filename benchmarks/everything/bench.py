"""A running installation, and timing one feature on it through each interface."""

import os
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cached_property
from importlib import import_module
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.common import best_seconds
from benchmarks.memory import forget_peak, megabytes, peak_of_command, process_group
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.context import Context
from lexigauge.kit.garbage import collect_garbage_seldom
from lexigauge.kit.processes import exit_on_termination
from lexigauge.kit.settings import Settings
from tests.support.postgres import Postgres
from tests.support.processes import COMMAND, live_service
from tests.web.visitors import checked, sign_in

LIBRARIES = [sys.executable, "-c", "import click, numpy, polars, pydantic, sqlalchemy"]
_ENOUGH_SECONDS, _FEWEST_RUNS, _MOST_RUNS = 0.5, 2, 9


def same(size):
    return size


class Bench:
    def __init__(self, api, context, seed):
        self.api, self.context, self.database = api, context, context.database
        self.random = np.random.default_rng(seed)
        self.rows = []
        self._numbers = count()

    def new_id(self):
        return f"n{next(self._numbers)}"

    def save(self, content, extension="csv"):
        path = self.context.settings.home / f"{self.new_id()}.{extension}"
        path.write_bytes(content)
        return path

    def in_bank(self, bank_id, service):
        with self.database.read() as connection:
            return service(connection, get_bank(connection, SYSTEM, bank_id))

    def download(self, path, **query):
        return checked(self.api.request("GET", path, params=query or None), 200)

    def page(self, path, **query):
        assert self.csrf
        return checked(self.api.http.get(path, params=query or None), 200)

    def form(self, path, **fields):
        return checked(self.api.http.post(path, data={"csrf": self.csrf, **fields}), 200)

    @cached_property
    def csrf(self):
        """Asking for it signs in."""
        return sign_in(self.api.http, self.api.key)

    def compare(self, feature, usual, unit, floor, make=same, **interfaces):
        """A row for each of `http`, `page`, `cli` and `python`, whose floor is `floor` plus the interface's own.

        Every run gets a new input from `make(size)`. `cli` turns it into the command's arguments.
        """
        sizes = [usual, 10 * usual]
        ways = {"python": self._in_python, "cli": self._as_command}
        runners = [
            self._in_python(floor),
            *(ways.get(name, self._on_server)(work) for name, work in interfaces.items()),
        ]
        for runner in runners:
            runner(make(usual))  # loads whatever it needs
        floors, *results = zip(*(_best_in_turns(runners, make, size) for size in sizes), strict=True)
        for through, result in zip(interfaces, results, strict=True):
            own, (seconds, peaks) = self._floor_of(through), zip(*result, strict=True)
            self.add(feature, through, seconds, [own + floor for floor, _ in floors], peaks, sizes, unit)

    def add(self, feature, through, seconds, floors, peaks, sizes=(), unit=""):
        if not self.database.is_sqlite:
            feature += ", PostgreSQL"
        through = {"http": "HTTP", "cli": "CLI", "python": "Python"}.get(through, through)
        names = "feature", "through", "seconds", "floors", "peaks", "sizes", "unit"
        self.rows.append(dict(zip(names, (feature, through, seconds, floors, peaks, sizes, unit), strict=True)))
        print(feature, through, *(f"{each:.3f}" for each in seconds), file=sys.stderr, flush=True)

    def _floor_of(self, through):
        if through == "cli":
            return best_seconds(lambda: peak_of_command(LIBRARIES))
        return 0 if through == "python" else best_seconds(lambda: self.api.get("/healthz"), 20)

    def _in_python(self, work):
        return lambda given: _watched([os.getpid()], work, given)

    def _on_server(self, work):
        return lambda given: _watched(process_group(self.api.server.process.pid), work, given)

    def _as_command(self, arguments):
        def run(given):
            command = [*COMMAND, *arguments(given)]
            return timed(lambda: peak_of_command(command, self.api.env, (0, 1) if "check" in command else (0,)))

        return run


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _best_in_turns(runners, make, size):
    """For each, the least time and the highest peak. They take turns, so that other load falls on all alike."""
    runs = [[] for _ in runners]
    for turn in range(_MOST_RUNS):
        for runner, done in zip(runners, runs, strict=True):
            if turn < _FEWEST_RUNS or sum(seconds for seconds, _ in done) < _ENOUGH_SECONDS:
                done.append(runner(make(size)))
    return [(min(seconds for seconds, _ in done), max(peak for _, peak in done)) for done in runs]


def _watched(pids, work, given):
    for pid in pids:
        forget_peak(pid)
    seconds, _ = timed(lambda: work(given))
    return seconds, max(map(megabytes, pids))


def run_group(name, seed, postgresql):
    """Give the rows that `module:function` measures on a new installation."""
    module, function = name.split(":")
    exit_on_termination()  # so that the server is stopped too
    collect_garbage_seldom()  # as the commands do
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Postgres(durable=True)).new_database() if postgresql else None
        api = stack.enter_context(live_service(home, database_url=url))
        context = Context(Settings(home=home, database_url=url))
        stack.callback(context.database.close)
        bench = Bench(api, context, seed)
        getattr(import_module(f"{__package__}.{module}"), function)(bench)
    return bench.rows
