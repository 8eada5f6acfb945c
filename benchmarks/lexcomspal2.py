"""LexComSpaL2 (Degraeuwe & Goethals 2024): 26 learners of Spanish by 2,240 words in 200 sentences."""

import polars as pl

from benchmarks.common import datasets
from lexigauge.ml.learner_tokens.answers import Answers, Target


def _read(name):
    return pl.read_csv(datasets() / "vocabulary" / "lexcomspal2" / f"{name}.csv", infer_schema=False)


def load():
    """All the answers, and for each split the part ("train", "val" or "test") that each answer is in."""
    items = _read("items").join(_read("splits"), on="item", maintain_order="left").with_row_index("target")
    rows = _read("responses").join(items, on="item", maintain_order="left")
    targets = [Target.locate(word, text, int(start)) for word, text, start in items["word", "sentence", "start"].rows()]
    answers = Answers.of(targets, rows["learner"].rank("dense") - 1, rows["target"], rows["correct"].cast(int))
    return answers, [rows[f"split{split}"].to_numpy() for split in range(10)]
