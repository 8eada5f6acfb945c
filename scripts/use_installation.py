"""Serve the Lexigauge that this Python has installed, and use what needs its packaged files."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

COMMAND = Path(sys.executable).with_name("lexigauge")
EARLY = (
    "Yo es estudiante. Me gusta la perro. Mi familia es bueno. Yo tiene dos hermano. Me gusta comer pizza mucho. " * 2
)
LATE = (
    "Aunque al principio me costó adaptarme, con el tiempo comprendí que mudarme había sido una oportunidad. Si "
    "hubiera sabido cuánto iba a aprender, no habría dudado tanto, y ahora les recomiendo a mis amigos que viajen."
)


def use(http):
    def post(path, body):
        return http.post(path, json=body).raise_for_status().json()

    state = post("/v1/sessions", {"bank": "english", "learner": "one", "max_items": 5})
    while state["item"]:
        state = post(f"/v1/sessions/{state['id']}/answers", {"item": state["item"]["id"], "choice": 0})
    assert http.get("/v1/banks/english/learners/one/report").json()["vocabulary_size"]["out_of"] == 20_000

    post("/v1/classes", {"id": "class", "names": ["Two"]})
    page = http.get(post("/v1/banks/english/classes/class/links", {})[0]["path"]).raise_for_status().text
    assets = re.findall(r'"(/static/[^"]+)"', page)
    assert assets
    for asset in [*assets, "/docs"]:
        http.get(asset).raise_for_status()

    assert post("/v1/essays/order", {"language": "es", "essays": [LATE, EARLY]})["order"] == [1, 0]
    targets = [{"word": word, "sentence": "The lugubrious dog slept."} for word in ("dog", "lugubrious")]
    ((common, rare),) = post("/v1/banks/english/predictions", {"learners": ["one"], "targets": targets})[
        "probabilities"
    ]
    assert common > rare


def main():
    with tempfile.TemporaryDirectory() as home, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        env = {name: value for name, value in os.environ.items() if not name.startswith("LEXIGAUGE_")}
        env |= {"LEXIGAUGE_HOME": home, "LEXIGAUGE_PORT": str(port), "LEXIGAUGE_LOG_LEVEL": "warning"}
        key = subprocess.check_output([COMMAND, "keys", "create", "--role", "admin"], env=env, text=True).strip()
        http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {key}"}, timeout=600
        )
        with subprocess.Popen([COMMAND, "serve"], env=env) as server, http:
            try:
                while server.poll() is None:
                    with suppress(httpx.ConnectError):
                        http.get("/healthz").raise_for_status()
                        break
                    time.sleep(0.2)
                use(http)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
