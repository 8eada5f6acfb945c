"""An installation in which every page has something to show, and a real server and browser for it."""

import shutil
import threading
import time
from contextlib import contextmanager

import uvicorn
from playwright.sync_api import sync_playwright

from lexigauge.db.migrate import migrate
from lexigauge.features.banks.built_in import install_english_bank
from lexigauge.features.common.context import Context
from lexigauge.features.learners.simulated import DEMO_BANK
from lexigauge.kit.clock import now
from lexigauge.kit.listening import bind
from lexigauge.kit.settings import Settings
from lexigauge.web.demo import prepare_demo
from tests.essays import writers
from tests.support.in_process import service_in_process
from tests.support.korean import save_tiny_nli
from tests.support.tiny_models import save_tiny_encoder

PATIENCE_MS = 120_000
"""For every wait in the browser. Playwright's own five seconds are too few on a busy machine."""


@contextmanager
def demo_school(folder):
    """An admin's client. The demo's own jobs would download an encoder, so a tiny one takes its place."""
    context = Context(Settings(home=folder / "home", nli_model=save_tiny_nli(folder / "nli")))
    migrate(context.database)
    install_english_bank(context.database)
    with service_in_process(context) as api:
        api.teacher_key = prepare_demo(context, now())
        knowledge, calibration = api.get("/v1/jobs")["items"]
        api.post(f"/v1/jobs/{knowledge['id']}/cancel")
        assert api.finish_job(calibration["id"])["state"] == "succeeded"
        items = api.get(f"/v1/banks/{DEMO_BANK}/items", limit=1000)["items"]
        texts = [item["sentence"] for item in items] + [*writers.PLAIN, *writers.ADVANCED]
        encoder = save_tiny_encoder(folder / "encoder", texts, num_hidden_layers=2)
        api.knowledge_version = api.train("knowledge", DEMO_BANK, encoder=encoder, epochs=2)["version"]
        api.post(f"/v1/models/{api.knowledge_version}/promote")
        writers.upload(api, writers.dated_essays(12))
        api.train("essay_order", language="pt", encoder=encoder)
        api.demo_class = api.get("/v1/classes")["items"][0]["id"]
        api.members = [one["id"] for one in api.get(f"/v1/classes/{api.demo_class}/learners")["items"]]
        api.quarantined = [item["id"] for item in items if item["status"] == "quarantined"]
        yield api
    context.database.close()


@contextmanager
def served(app):
    listener = bind("127.0.0.1", 0)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    while not server.started:
        assert thread.is_alive()
        time.sleep(0.02)
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # The browser's own background traffic resolves no name, so nothing leaves this machine.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=arguments, timeout=PATIENCE_MS)
        yield browser
        browser.close()
