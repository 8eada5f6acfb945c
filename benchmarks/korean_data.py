"""The Korean evaluation sets, and an NLI model whose results are kept on disk."""

import json
import sqlite3
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.model_selection import GroupKFold

from benchmarks.common import CACHE, datasets, interval, with_interval
from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.encoders import best_device
from lexigauge.ml.passages.corpus import LabelledPassage, read_labelled, shipped_passages
from lexigauge.ml.passages.judge import labelled_claims, support
from lexigauge.ml.passages.nli import Entailment
from lexigauge.ml.passages.reading import Passage

PARTNER = "joeddav/xlm-roberta-large-xnli"
"""A model of twice the size, tried beside the default one."""


def read_set(name, parts=("train", "dev")):
    files = [datasets() / "korean" / name / f"{part}.jsonl" for part in parts]
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def core_questions():
    return [q for q in read_set("csat") if q["genre"] == "reading" and q["kind"] == "statement" and not q["has_box"]]


def topik_questions():
    """Those that ask which statement agrees with the text."""
    return [question for question in read_set("topik") if "같은 것" in question["question"]]


def klue_claims(rows):
    return labelled_claims([LabelledPassage(row["passage"], {row["statement"]: row["label"]}) for row in rows])


def minimal_pairs():
    return read_labelled(Path(__file__).with_name("korean_pairs.toml"))


def calibration_sets():
    """Claims and their truth, by source. None is exam text."""
    own, klue = labelled_claims(shipped_passages()), klue_claims(read_set("klue_nli", ["train"])[::4])
    return {"own passages": own, "KLUE-NLI": klue, "both": (own[0] + klue[0], own[1] + klue[1])}


class Questions:
    """Questions with equally many options, and the figures that scores of their statements earn."""

    HEADER = ("AUC", "Balanced accuracy", "F1", "Question accuracy")

    def __init__(self, questions):
        self.questions = questions
        self.keys = np.array([question["answer"] for question in questions])
        self.wants = np.array([question["polarity"] == "pick_true" for question in questions])
        self.groups = np.array([question["passage_id"] for question in questions])
        options = np.arange(len(questions[0]["options"]))
        self.truth = (options == self.keys[:, None]) == self.wants[:, None]

    @cached_property
    def passages(self):
        return [Passage(question["passage"]) for question in self.questions]

    def each(self, measure, passages=None):
        """`measure(passage, option, stem)` for every option, in order."""
        pairs = zip(passages or self.passages, self.questions, strict=True)
        return [measure(passage, option, q["question"]) for passage, q in pairs for option in q["options"]]

    def claims(self, *, stem=False, passages=None):
        return self.each(lambda passage, option, question: passage.claim(option, question * stem), passages)

    def support(self, nli, **reading):
        return support(nli, self.claims(**reading)).reshape(self.truth.shape)

    def right(self, scores):
        """Whether each question is answered rightly; a tie earns its share."""
        signed = np.where(self.wants[:, None], scores, -scores)
        best = signed == signed.max(axis=1, keepdims=True)
        return best[np.arange(len(best)), self.keys] / best.sum(axis=1)

    def figures(self, scores, said, right=None):
        right = self.right(scores) if right is None else right
        return [
            *statement_figures(self.truth, scores, said, self.groups),
            interval(lambda rows: right[rows].mean(), self.groups),
        ]

    def row(self, name, scores, said, right=None):
        return [name, *map(with_interval, self.figures(scores, said, right))]

    def folds(self, count=10):
        return GroupKFold(count, shuffle=True, random_state=0).split(self.keys, groups=self.groups)


def auc(truth, scores):
    truth, ranks = truth.ravel(), rankdata(scores.ravel())
    return (ranks[truth].mean() - (truth.sum() + 1) / 2) / (~truth).sum()


def statement_figures(truth, scores, said, groups):
    measures = (
        lambda rows: auc(truth[rows], scores[rows]),
        lambda rows: (said[rows][truth[rows]].mean() + 1 - said[rows][~truth[rows]].mean()) / 2,
        lambda rows: 2 * (said & truth)[rows].sum() / (said[rows].sum() + truth[rows].sum()),
    )
    return [interval(measure, groups) for measure in measures]


def margins(logits):
    return logits[:, 0] - logits[:, 2]


def paired_difference(measure, first, second, groups):
    """`measure(scores, rows)` of two systems, and the second less the first."""
    statistics = (
        lambda rows: measure(first, rows),
        lambda rows: measure(second, rows),
        lambda rows: measure(second, rows) - measure(first, rows),
    )
    return [with_interval(interval(statistic, groups)) for statistic in statistics]


class CachedNli:
    def __init__(self, name=DEFAULT_NLI_MODEL, load=None):
        CACHE.mkdir(exist_ok=True)
        self._load = load or partial(Entailment.load, name, best_device())
        self._store = sqlite3.connect(CACHE / f"nli-{name.split('/')[-1]}.db", timeout=60)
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
