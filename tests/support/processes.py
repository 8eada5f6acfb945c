"""The real `lexigauge` command, in processes of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.client import Api
from tests.support.postgres import free_port

COMMAND = [sys.executable, "-m", "lexigauge"]


def environment(home, **settings):
    """This process's environment with only the given settings, such as `database_url`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LEXIGAUGE_")}
    given = {"home": home, **settings}
    return inherited | {f"LEXIGAUGE_{name.upper()}": str(value) for name, value in given.items() if value is not None}


def run(env, *arguments, check=True):
    result = subprocess.run([*COMMAND, *map(str, arguments)], env=env, capture_output=True, text=True, check=False)
    assert not check or result.returncode == 0, result.stderr
    return result


class Process:
    """`lexigauge serve` or `lexigauge worker` on a free port. Its output goes to `log`."""

    def __init__(self, env, *arguments):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(env["LEXIGAUGE_HOME"]) / f"{arguments[0]}-{self.port}.log"
        self._command = [*COMMAND, *arguments, "--port", str(self.port)]
        self._env = env

    def start(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log, process_group=0)
        return self

    def wait_until_up(self, seconds=180):
        deadline = time.monotonic() + seconds
        with httpx.Client() as http:
            while True:
                assert self.process.poll() is None, self.log.read_text()
                with suppress(httpx.TransportError):
                    if http.get(f"{self.url}/healthz").status_code == 200:
                        return self
                assert time.monotonic() < deadline, self.log.read_text()
                time.sleep(0.05)

    def kill(self):
        """SIGKILL for it and its children, as when its machine fails."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        try:
            return self.start().wait_until_up()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        self.kill()


@contextmanager
def live_service(home, *arguments, **settings):
    """An admin's client of a real `lexigauge serve`; `.server` is its process and `.env` its environment."""
    env = environment(home, **settings)
    key = run(env, "keys", "create", "--role", "admin").stdout.strip()
    with Process(env, "serve", *arguments) as server, httpx.Client(base_url=server.url, timeout=600) as http:
        api = Api(http, key)
        api.server, api.env = server, env
        yield api
