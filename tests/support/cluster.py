"""Several real API and worker processes, each with a home of its own, as on separate machines."""

import secrets
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx

from tests.support.client import Api
from tests.support.processes import Process, environment, run


@contextmanager
def cluster(folder, apis, workers, variables=None, **settings):
    """`clients` has an admin's client of each API."""
    settings["worker_token"] = secrets.token_hex()

    def machine(name, *arguments):
        process = Process(environment(folder / name, **settings) | (variables or {}), *arguments).start()
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        workers = [machine(f"worker{number}", "worker") for number in range(workers)]
        settings["worker_urls"] = ",".join(worker.url for worker in workers)
        apis = [machine(f"api{number}", "serve", "--no-worker") for number in range(apis)]
        key = run(environment(folder / "api0", **settings), "keys", "create", "--role", "admin").stdout.strip()
        for process in apis + workers:
            process.wait_until_up()
        clients = [Api(stack.enter_context(httpx.Client(base_url=api.url, timeout=600)), key) for api in apis]
        yield SimpleNamespace(apis=apis, workers=workers, clients=clients)
