import json
import os
import re
import signal
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.postgres import free_port
from tests.support.processes import environment

ROOT = Path(__file__).parents[2]


def test_the_first_screens_commands_lead_to_a_finished_test_and_its_report(tmp_path):
    """They run as written, but for the port and the data folder."""
    if not (ROOT / ".venv/.installed").exists():
        pytest.skip("run the tests with `make test`, which makes the environment that the README's commands use")
    port = free_port()
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text().replace("8000", str(port)), re.DOTALL)
    shell = {"cwd": ROOT, "env": environment(tmp_path, port=port) | {"MAKEFLAGS": ""}, "text": True}
    with subprocess.Popen(["bash", "-ec", blocks[0]], stdout=subprocess.PIPE, process_group=0, **shell) as server:
        try:
            printed = ""
            while f"http://127.0.0.1:{port}" not in printed:
                printed += (line := server.stdout.readline())
                assert line, printed
            first_key = {"Authorization": f"Bearer {re.search(r'lgk_[-0-9A-Za-z_]+', printed)[0]}"}
            with httpx.Client(transport=httpx.HTTPTransport(retries=5), headers=first_key) as http:
                assert http.get(f"http://127.0.0.1:{port}/v1/keys").status_code == 200
            output = subprocess.check_output(["bash", "-ec", blocks[1]], input="1\n2\n", **shell)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
    report = json.loads(output.splitlines()[-1])
    assert (report["answers"], report["vocabulary_size"]["out_of"]) == (20, 20_000)


def test_links_between_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("models/**/*.md")]:
        prose = re.sub(r"`[^`\n]*`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], page
