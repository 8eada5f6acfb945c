"""Coverage and teaching advice over HTTP, from a real server and worker, for simulated learners of English.

The floor for a text is the prior's encoder alone, reading that text's sentences in this process.
"""

import json
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import best_seconds, datasets, print_table
from lexigauge.features.reading.texts import read_text
from lexigauge.ml.encoders import best_device
from lexigauge.ml.word_prior.inputs import ENCODER, LAYERS
from lexigauge.ml.word_prior.states import StateReader
from lexigauge.psychometrics.ranks import RankCurve
from tests.support.processes import live_service

CLASS_SIZES = (30, 300)
TEXT_SIZES = (2000, 20_000)


def enrol_simulated_learners(api):
    items = [item for item in api.get("/v1/banks/english/items", limit=1000)["items"] if item["rank"]]
    generator, rows = np.random.default_rng(0), ["learner,item,correct"]
    for learner, theta in enumerate(generator.normal(size=max(CLASS_SIZES))):
        asked = generator.choice(items, 40, replace=False)
        right = generator.random(40) < RankCurve().probability_known(theta, [item["rank"] for item in asked])[0]
        rows += [f"l{learner},{item['id']},{int(correct)}" for item, correct in zip(asked, right, strict=True)]
    api.upload("/v1/banks/english/responses/import", "\n".join(rows))
    for size in CLASS_SIZES:
        api.post("/v1/classes", {"id": str(size), "learners": [f"l{learner}" for learner in range(size)]})


def essay_words():
    lines = (datasets() / "essays/ellipse/dev.jsonl").read_text(encoding="utf-8").splitlines()
    random.Random(0).shuffle(lines)
    return iter(" ".join(json.loads(line)["text"] for line in lines).split())


def main():
    reader, words = StateReader(ENCODER, LAYERS, best_device()), essay_words()
    audiences = [{"learner": "l0"}, *({"class_id": str(size)} for size in CLASS_SIZES)]
    with tempfile.TemporaryDirectory() as home, live_service(Path(home)) as api:

        def seconds(path, body, repeats=2):
            return f"{best_seconds(lambda: api.post(f'/v1/banks/english/{path}', body), repeats):.2f}"

        def floor(text):
            targets = [word.target for word in read_text(text, "en").occurrences]
            return f"{best_seconds(lambda: reader.read(targets), 2):.2f}"

        enrol_simulated_learners(api)
        seconds("coverage", {"learner": "l0", "text": "This loads the encoder."})
        rows = []
        for size in TEXT_SIZES:
            text = " ".join(next(words) for _ in range(size))
            first = seconds("coverage", audiences[0] | {"text": text}, repeats=1)
            again = [seconds("coverage", audience | {"text": text}) for audience in audiences]
            rows.append([f"coverage, {size:,} words", floor(text), first, *again])
        rows.append(["teach next", "", "", *(seconds("teach-next", audience) for audience in audiences)])
    header = ["Seconds", "Encoder alone", "New text, 1 learner", "1 learner", *(f"{n} learners" for n in CLASS_SIZES)]
    print_table(header, rows)


if __name__ == "__main__":
    main()
