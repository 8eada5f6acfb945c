"""Keep this version's database and model files, with what they answered, for later versions to open.

python -m tests.released.make
"""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from lexigauge import __version__
from lexigauge.db.migrate import migrate
from lexigauge.features.common.context import Context
from lexigauge.kit.settings import Settings
from tests.support import school
from tests.support.in_process import service_in_process
from tests.support.korean import PASSAGE, STATEMENTS, save_tiny_nli

HERE = Path(__file__).resolve().parent


def open_here():
    """The installation in the current folder. Its encoders are named by relative path, so that it can move."""
    context = Context(Settings(home="home", nli_model="nli"))
    migrate(context.database)
    return service_in_process(context)


def answers(api):
    scored = api.post("/v1/passages/score", {"passage": PASSAGE, "statements": STATEMENTS})
    results = school.results(api)
    return results | {
        "order": {name: results["order"][name] for name in ("order", "probability")},
        "passage": [statement["probability"] for statement in scored["statements"]],
        "export": api.get("/v1/learners/s0/export"),
        "versions": api.get("/v1/models"),
    }


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        save_tiny_nli(Path("nli"), num_hidden_layers=1)
        with open_here() as api:
            school.enrol(api)
            school.train(api, school.save_encoder(Path("encoder")))
            api.train("knowledge", "words", encoder="encoder", recipe="paper", epochs=1)
            api.post("/v1/models/2/promote")
            rows = [json.dumps({"passage": f"{count}마리의 수달이 밤에 움직인다."}) for count in range(4)]
            api.upload("/v1/passages/import", "\n".join(rows), "application/x-ndjson")
            api.post(f"/v1/models/{api.train('passage', epochs=1, augment=False)['version']}/promote")
            Path("answers.json").write_text(json.dumps(answers(api), ensure_ascii=False))
            api.database.close()
        Path("home/worker-token").unlink()
        shutil.make_archive(str(HERE / __version__), "xztar")


if __name__ == "__main__":
    main()
