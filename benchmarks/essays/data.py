"""COWS-L2H and MERLIN as essays, their features, and the measures that the essay benchmarks share."""

import csv
import json
from datetime import date

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.common import CACHE, datasets, interval, with_interval
from lexigauge.features.essays.schemas import CEFR_LEVELS
from lexigauge.ml.essay_order.corpus import Essay, Pairs, fingerprint
from lexigauge.ml.essay_order.ordering import hits


def records(name, parts):
    files = [datasets() / "essays" / name / f"{part}.jsonl" for part in parts]
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def cows(*parts):
    return [
        Essay(row["text"], row["learner"], date.fromisoformat(row["written"]), row["prompt"], row["level"])
        for row in records("cows", parts)
    ]


def cows_pairs(*parts, slice="same_prompt"):
    """The data set's own pairs, as rows of `cows(*parts)`."""
    row_of = {row["essay"]: number for number, row in enumerate(records("cows", parts))}
    files = [datasets() / "essays" / "cows" / f"{part}_pairs.csv" for part in parts]
    listed = [pair for file in files for pair in csv.DictReader(file.read_text().splitlines())]
    return Pairs.of([(row_of[p["earlier"]], row_of[p["later"]]) for p in listed if p["slice"] == slice], "time")


def merlin(*parts):
    return [Essay(row["text"], level=CEFR_LEVELS.index(row["level"])) for row in records("merlin", parts)]


def frozen_blocks(essays, settings):
    """What `score` sees with a frozen encoder. The encoder's states are kept on disk, by essay."""
    from lexigauge.ml.encoders import best_device
    from lexigauge.ml.essay_order.features import text_blocks, with_states
    from lexigauge.ml.essay_order.score_model import frozen_backbone, read_states

    file = CACHE / f"essay-states-{settings.encoder.replace('/', '-')}-{settings.layers}.npz"
    stored = np.load(file) if file.exists() else {"keys": np.zeros(0), "states": []}
    states = dict(zip(stored["keys"].tolist(), stored["states"], strict=True))
    texts = [essay.text for essay in essays]
    if missing := [text for text in texts if fingerprint(text) not in states]:
        read = read_states(frozen_backbone(settings, best_device()), missing)
        states |= zip(map(fingerprint, missing), read, strict=True)
        CACHE.mkdir(exist_ok=True)
        np.savez(file, keys=list(states), states=list(states.values()))
    return with_states(np.array([states[fingerprint(text)] for text in texts]), text_blocks(texts, settings.language))


def longer_is_later(essays, pairs):
    words = np.array([len(essay.text.split()) for essay in essays], dtype=float)
    return words[pairs.later] - words[pairs.earlier]


def learners_of(essays, pairs):
    return np.array([essays[row].learner for row in pairs.earlier])


def mean_by_learner(values, learners):
    return with_interval(interval(lambda rows: values[rows].mean(), learners))


def accuracy_and_f1(margins, learners):
    """Each pair is asked both ways round, and a tie answers "the second came first"."""

    def macro_f1(rows):
        truth = np.repeat([True, False], len(rows))
        return f1_score(truth, np.concatenate([margins[rows] > 0, margins[rows] < 0]), average="macro")

    return mean_by_learner(hits(margins), learners), with_interval(interval(macro_f1, learners))
