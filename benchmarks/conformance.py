"""schemathesis against a real server: no 5xx, and no answer that the OpenAPI document does not describe.

python -m benchmarks.conformance [sqlite|postgresql] [examples per operation]
"""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import school
from tests.support.korean import save_tiny_nli
from tests.support.postgres import Postgres
from tests.support.processes import live_service

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
# Real ids, so that requests get past the look-up. The last operations would take the key or those records away.
IDS = {"path.bank": "words", "path.item": "i0", "path.learner": "s0", "path.class_id": "9a", "body.bank": "words"}
LAST = ["revoke_key", "erase_learner", "delete_class", "delete_item", "roll_back", "start_job", "set_retraining_rule"]


def fuzz(api, folder, examples, ids, *filters):
    config = folder / "schemathesis.toml"
    config.write_text("[parameters]\n" + "".join(f'"{name}" = "{value}"\n' for name, value in ids.items()))
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "--config-file",
        config,
        "run",
        f"{api.server.url}/openapi.json",
    ]
    options = ["--checks", CHECKS, "--max-examples", examples, "--seed", "1", "--phases", "examples,coverage,fuzzing"]
    options += ["--header", f"Authorization: Bearer {api.key}", "--suppress-health-check", "all", "--warnings", "off"]
    return subprocess.run(
        [*command, *options, "--request-timeout", "120", *filters], cwd=folder, check=False
    ).returncode


def main(backend="sqlite", examples="25"):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        url = stack.enter_context(Postgres()).new_database() if backend == "postgresql" else None
        nli = save_tiny_nli(folder / "nli")
        api = stack.enter_context(live_service(folder / "home", database_url=url, nli_model=nli))
        ids = IDS | {"path.session": school.enrol(api).session["id"]}
        school.train(api, school.save_encoder(folder / "encoder"))
        last = f"^({'|'.join(LAST)})$"
        failed = fuzz(api, folder, examples, ids, "--exclude-operation-id-regex", last)
        failed |= fuzz(api, folder, examples, {"path.bank": "words"}, "--include-operation-id-regex", last)
        print(*(line for line in api.server.log.read_text().splitlines() if '"level": "error"' in line), sep="\n")
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
