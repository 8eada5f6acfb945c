"""The passage job with every default, on a real service and the real encoder: python -m benchmarks.korean_job_defaults

It checks the path, on too little text to learn from: five passages of three sentences to train on, and eight with four
labelled statements each to compare with the model in use.
"""

import json
import math
import tempfile
import time
from pathlib import Path

from benchmarks.common import datasets
from lexigauge.ml.korean.text import split_sentences
from lexigauge.ml.passages.corpus import shipped_passages
from tests.support.korean import PASSAGE, STATEMENTS
from tests.support.processes import live_service

NDJSON = "application/x-ndjson"


def rows():
    passages = shipped_passages()
    for each in passages[:8]:
        for statement, truth in list(each.statements.items())[::3]:
            yield {"passage": each.text, "statement": statement, "label": truth}
    for each in passages[-5:]:
        yield {"passage": each.text[: split_sentences(each.text)[2].end]}


def main():
    with tempfile.TemporaryDirectory() as folder, live_service(Path(folder)) as api:

        def score():
            start = time.perf_counter()
            result = api.post("/v1/passages/score", {"passage": PASSAGE, "statements": STATEMENTS})
            chances = [round(each["probability"], 2) for each in result["statements"]]
            print(f"{result['accuracy']['model']}: {chances} in {time.perf_counter() - start:.1f} s", flush=True)

        api.upload("/v1/passages/import", "\n".join(map(json.dumps, rows())), NDJSON)
        api.upload("/v1/passages/synonyms/import", (datasets() / "korean/synonyms/synsets.jsonl").read_bytes(), NDJSON)
        score()
        job = api.finish_job(api.post("/v1/jobs", {"kind": "passage"}, 202)["id"], seconds=math.inf)
        if job["state"] != "succeeded":
            raise SystemExit(f"The job ended as {job['state']}: {job['error']}")
        version = api.get(f"/v1/models/{job['version']}")
        print(json.dumps({key: value for key, value in version.items() if key != "details"}, indent=1))
        if not version["active"]:
            api.post(f"/v1/models/{version['id']}/promote")
        score()


if __name__ == "__main__":
    main()
