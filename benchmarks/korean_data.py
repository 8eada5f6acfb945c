"""The Korean evaluation sets, and an NLI model whose results are kept on disk."""

import json
import sqlite3
from functools import cached_property

import numpy as np

from benchmarks.common import CACHE, datasets
from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.encoders import best_device
from lexigauge.ml.passages.nli import Entailment


def read_set(name, parts=("train", "dev")):
    files = [datasets() / "korean" / name / f"{part}.jsonl" for part in parts]
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def core_questions():
    return [q for q in read_set("csat") if q["genre"] == "reading" and q["kind"] == "statement" and not q["has_box"]]


def topik_questions():
    """Those that ask which statement agrees with the text."""
    return [question for question in read_set("topik") if "같은 것" in question["question"]]


class CachedNli:
    def __init__(self, name="default", load=lambda: Entailment.load(DEFAULT_NLI_MODEL, best_device())):
        CACHE.mkdir(exist_ok=True)
        self._load = load
        self._store = sqlite3.connect(CACHE / f"nli-{name}.db", timeout=60)
        self._store.execute("CREATE TABLE IF NOT EXISTS pairs (premise, claim, logits, PRIMARY KEY (premise, claim))")

    @cached_property
    def _nli(self):
        return self._load()

    def __call__(self, pairs):
        missing = [pair for pair in dict.fromkeys(pairs) if self._find(pair) is None]
        for start in range(0, len(missing), 64):
            part = missing[start : start + 64]
            rows = [(*pair, logits.tobytes()) for pair, logits in zip(part, self._nli(part), strict=True)]
            with self._store:
                self._store.executemany("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?)", rows)
        return np.array([np.frombuffer(self._find(pair)[0], np.float32) for pair in pairs])

    def _find(self, pair):
        return self._store.execute("SELECT logits FROM pairs WHERE premise = ? AND claim = ?", pair).fetchone()
