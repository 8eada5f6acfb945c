"""What starting imports, each in a new interpreter."""

import pytest

from tests.support import taking
from tests.support.korean import PASSAGE, STATEMENTS
from tests.support.postgres import free_port
from tests.support.processes import environment, live_service, run
from tests.web.visitors import checked, sign_in


@pytest.fixture(autouse=True)
def _log_imports(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")


def modules_in(log):
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def imported_by(env, *arguments):
    return modules_in(run(env, *arguments).stderr)


def test_the_help_imports_no_large_library(tmp_path):
    imported = imported_by(environment(tmp_path), "--help")
    assert "click" in imported
    assert not imported & {"torch", "numpy", "polars", "pydantic", "sqlalchemy", "fastapi"}


def test_a_command_on_a_current_database_imports_no_migration_tool(tmp_path):
    env = environment(tmp_path)
    assert "alembic.command" in imported_by(env, "keys", "list")
    assert not imported_by(env, "keys", "list") & {"alembic.command", "httpx", "numpy", "torch"}


def test_the_api_imports_no_torch_even_to_answer(tmp_path):
    """With no worker, the neural routes still do all of the API's own part before they fail."""
    essay, bank = "Me gusta mucho la playa porque el agua es muy bonita y azul.", "/v1/banks/english"
    with live_service(tmp_path, "--no-worker", worker_urls=f"http://127.0.0.1:{free_port()}") as api:
        taking.answer(api, taking.start(api, "ana", "english"), choice=0)
        api.post("/v1/classes", {"id": "9a", "learners": ["ana"]})
        for kind in ("calibration", "knowledge", "senses", "essay_order", "passage"):
            api.request("POST", "/v1/jobs", json={"kind": kind, "bank": "english"})
        for path in ("/openapi.json", "/v1/job-kinds", f"{bank}/learners/ana/report", f"{bank}/senses"):
            api.get(path)
        api.post(f"{bank}/teach-next", {"class_id": "9a"})
        api.post(f"{bank}/coverage", {"class_id": "9a", "text": "The cat sat."}, 503)
        api.post(f"{bank}/predictions", {"learners": ["ana"], "targets": [{"word": "cat"}]}, 503)
        api.post("/v1/essays/order", {"language": "es", "essays": [essay, essay * 2]}, 503)
        api.post("/v1/passages/score", {"passage": PASSAGE, "statements": STATEMENTS}, 503)
        sign_in(api.http, api.key)
        for page in ("/classes/9a", "/classes/9a/learners/ana", "/admin/jobs", "/admin/banks/english", "/passages"):
            checked(api.http.get(page), 200)
        imported = modules_in(api.server.log.read_text())
    assert "lexigauge.features.essays.comparing" in imported
    assert not imported & {"torch", "transformers"}
