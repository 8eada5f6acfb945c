from tests.support.processes import live_service, run


def test_serve_starts_a_worker_and_names_a_port_in_use(tmp_path):
    with live_service(tmp_path) as api:
        assert api.get("/readyz") == {"status": "ok", "worker": True}
        second = run(api.env, "serve", "--port", api.server.port, check=False)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert "already in use" in second.stderr

        api.server.process.terminate()
        assert api.server.process.wait(30) == 0
        assert api.key not in api.server.log.read_text()
