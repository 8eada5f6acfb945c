"""The whole service inside the test's own process: real routes, database, job runner and worker application."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.access.schemas import NewKey
from lexigauge.features.access.service import create_key
from lexigauge.features.jobs.runner import run_next_job
from lexigauge.inference.client import InferenceClient
from lexigauge.server.app import create_app
from lexigauge.worker.app import create_worker_app
from tests.support.client import Api
from tests.support.postgres import free_port


class InProcessApi(Api):
    """An admin's client. Jobs run only when the test waits for them."""

    def __init__(self, http, key, context):
        super().__init__(http, key)
        self.context = context
        self.database = context.database

    def let_jobs_run(self):
        while run_next_job(self.context, "cpu") or run_next_job(self.context, "gpu"):
            pass

    def stop_worker(self):
        self.context.inference = InferenceClient([f"http://127.0.0.1:{free_port()}"], "unused", 1)


@contextmanager
def service_in_process(context):
    worker = TestClient(create_worker_app(context))
    context.inference = InferenceClient([str(worker.base_url)], context.settings.worker_secret(), 0, worker)
    with context.database.write() as connection:
        key = create_key(connection, SYSTEM, NewKey(role="admin")).key
    with TestClient(create_app(context)) as http:
        yield InProcessApi(http, key, context)
