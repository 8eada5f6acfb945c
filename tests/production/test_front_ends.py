"""What a front-end's author starts from: the OpenAPI document and the two examples."""

import importlib
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import live_service

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.fixture(scope="module")
def other_origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def tutor(tmp_path_factory, other_origin):
    with live_service(tmp_path_factory.mktemp("home"), "--no-worker", cors_origins=other_origin) as api:
        tutor = api.as_role("tutor")
        tutor.url, tutor.env = api.server.url, api.env
        yield tutor


def test_the_python_example_takes_a_test(tutor):
    command, env = [sys.executable, EXAMPLES / "take_test.py", tutor.url], tutor.env | {"LEXIGAUGE_KEY": tutor.key}
    output = subprocess.run(command, env=env, input="1\n\n" * 10, capture_output=True, text=True, check=True).stdout
    report = tutor.get("/v1/banks/english/learners/me/report")
    assert report["answers"] == 20
    assert f"about {report['vocabulary_size']['estimate']:,} words" in output


def test_the_browser_example_takes_a_test_from_another_origin(tutor, other_origin):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    session = tutor.post("/v1/sessions", {"bank": "english", "learner": "browser", "max_items": 3})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{other_origin}/take_test.html#api={tutor.url}&session={session['id']}&token={session['token']}")
        for button in (0, 4, 2):
            shown = tutor.get(f"/v1/sessions/{session['id']}")["item"]
            expect(page.locator("#prompt")).to_contain_text(shown["sentence"], timeout=30_000)
            with page.expect_response(lambda response: response.request.method == "POST"):
                page.get_by_role("button").nth(button).click()
        expect(page.locator("#prompt")).to_contain_text("You know about", timeout=30_000)
    assert tutor.get("/v1/banks/english/learners/browser/report")["answers"] == 3


def test_a_generated_client_takes_a_test_and_reads_an_error(tutor, tmp_path, monkeypatch):
    config = yaml.safe_load((EXAMPLES / "generator.yml").read_text()) | {"post_hooks": []}
    (tmp_path / "config.yml").write_text(yaml.safe_dump(config))
    generate = [sys.executable, "-m", "openapi_python_client", "generate", "--url", f"{tutor.url}/openapi.json"]
    options = ["--meta", "none", "--config", "config.yml", "--output-path", "generated"]
    output = subprocess.run([*generate, *options], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "WARNING" not in output.stdout + output.stderr, output.stderr
    monkeypatch.syspath_prepend(tmp_path)
    models = importlib.import_module("generated.models")
    client = importlib.import_module("generated").AuthenticatedClient(tutor.url, tutor.key)

    def call(operation, *path, **options):
        return importlib.import_module(f"generated.api.{operation}").sync(*path, client=client, **options)

    state = call("sessions.start_session", body=models.NewSession(bank="english", learner="generated", max_items=3))
    while state.item:
        state = call("sessions.answer_item", state.id, body=models.Answer(item=state.item.id, choice=None))
    assert call("reports.get_learner_report", "english", "generated").answers == 3
    assert call("reports.get_learner_report", "english", "nobody").detail == 'there is no learner "nobody"'
