"""No image is built here: these lint the files, and run the commands that the containers would."""

import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.processes import Process, environment, run

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_the_dockerfile_passes_its_linter_and_copies_what_exists():
    subprocess.run([Path(sys.executable).parent / "hadolint", ROOT / "Dockerfile"], check=True)
    copies = [line.split()[1:-1] for line in (ROOT / "Dockerfile").read_text().splitlines() if line.startswith("COPY")]
    sources = {source for copy in copies if not copy[0].startswith("--from") for source in copy}
    assert all((ROOT / source).exists() for source in sources)
    assert {f"!{source}" for source in sources} <= set((ROOT / ".dockerignore").read_text().split())


def test_secrets_are_random_and_never_overwritten(tmp_path):
    assert subprocess.run([ROOT / "docker/make-env.sh"], cwd=tmp_path).returncode == 0
    written = (tmp_path / ".env").read_text()
    assert len({line.split("=")[1] for line in written.split()}) == 2
    assert subprocess.run([ROOT / "docker/make-env.sh"], cwd=tmp_path, capture_output=True).returncode != 0
    assert (tmp_path / ".env").read_text() == written


def test_the_services_commands_start_and_pass_their_health_checks(postgres, tmp_path):
    def on_loopback(service):
        command = SERVICES[service]["command"]
        return [part.replace("0.0.0.0", "127.0.0.1") for part in command[: command.index("--port")]]

    env = environment(tmp_path, database_url=postgres.new_database(), worker_token="a token of enough length")
    run(env, *SERVICES["migrate"]["command"])
    image_check = next(line for line in (ROOT / "Dockerfile").read_text().splitlines() if "readyz" in line)
    checks = {"8000": yaml.safe_load(image_check.replace("CMD", "")), "8001": SERVICES["worker"]["healthcheck"]["test"]}
    with Process(env, *on_loopback("worker")) as worker, Process(env, *on_loopback("api")) as api:
        for port, process in (("8000", api), ("8001", worker)):
            subprocess.run([sys.executable, "-c", checks[port][-1].replace(port, str(process.port))], check=True)
