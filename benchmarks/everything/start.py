"""Starting: a command beside importing its libraries, and the first request of a kind beside the second."""

import sys
import time
from contextlib import ExitStack

from benchmarks.common import best_seconds
from benchmarks.everything.bench import timed
from benchmarks.everything.inputs import new_class
from benchmarks.memory import megabytes, peak_of_command, process_group
from tests.support import taking
from tests.support.processes import COMMAND, Process

_WEB_LIBRARIES = "click, fastapi, httpx, jinja2, numpy, polars, scipy.special, sqlalchemy, uvicorn"
_PAUSE_SECONDS = 3
"""Between the start and the first request."""


def measure(bench):
    env = bench.api.env

    def importing(libraries):
        return best_seconds(lambda: peak_of_command([sys.executable, "-c", f"import {libraries}"]), 5)

    for arguments, libraries in (("--help", "click"), ("keys list", "click, pydantic_settings, sqlalchemy")):
        runs = [timed(lambda words=arguments: peak_of_command([*COMMAND, *words.split()], env)) for _ in range(5)]
        seconds, peak = min(runs)
        bench.add(f"`lexigauge {arguments}`", "cli", [seconds], [importing(libraries)], [peak])

    class_id = new_class(bench, 30)
    bench.api.server.kill()
    with ExitStack() as stack:
        seconds, server = timed(lambda: stack.enter_context(Process(env, "serve")))
        bench.add("`lexigauge serve`", "cli", [seconds], [importing(_WEB_LIBRARIES)], [_peak(server)])
        bench.api.http.base_url = server.url
        time.sleep(_PAUSE_SECONDS)
        _first_requests(bench, class_id, server)


def _first_requests(bench, class_id, server):
    for name, request in {
        "session": lambda: taking.start(bench.api, bench.new_id(), "english"),
        "class report": lambda: bench.download(f"/v1/banks/english/classes/{class_id}/report"),
        "class page": lambda: bench.page(f"/classes/{class_id}"),
        "prediction": lambda: bench.api.post(
            "/v1/banks/english/predictions", {"learners": [f"{class_id}-0"], "targets": [{"word": bench.new_id()}]}
        ),
    }.items():
        first, _ = timed(request)
        bench.add(f"first {name} after a start", "http", [first], [best_seconds(request)], [_peak(server)])


def _peak(server):
    return max(map(megabytes, process_group(server.process.pid)))
