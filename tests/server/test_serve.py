from unittest.mock import Mock

from click.testing import CliRunner

from lexigauge.cli import serve
from tests.support.processes import live_service, run


def test_serve_starts_a_worker_and_names_a_port_in_use(tmp_path):
    with live_service(tmp_path) as api:
        assert api.get("/readyz") == {"status": "ok", "worker": True}
        for command in ("serve", "worker"):
            second = run(api.env, command, "--port", api.server.port, check=False)
            assert (second.returncode, second.stderr.count("\n")) == (1, 1)
            assert "already in use" in second.stderr

        api.server.process.terminate()
        assert api.server.process.wait(30) == 0
        assert api.key not in api.server.log.read_text()


def test_the_first_key_is_shown_even_if_the_start_is_then_interrupted(tmp_path, monkeypatch):
    for process_wide in ("kit.logs.configure_logging", "kit.processes.exit_on_termination"):
        monkeypatch.setattr(f"lexigauge.{process_wide}", Mock())
    monkeypatch.setattr("lexigauge.server.app.create_app", Mock(side_effect=KeyboardInterrupt))
    started = CliRunner().invoke(serve.command, ["--no-worker", "--port", "0"], env={"LEXIGAUGE_HOME": str(tmp_path)})
    assert started.exit_code == 1
    assert "Admin key (shown only this once): lgk_" in started.stdout
