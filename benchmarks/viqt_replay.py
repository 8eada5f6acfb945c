"""Real people's answers to the 45 VIQT items, replayed over HTTP as adaptive tests of 8 with default exposure control.

The bank is calibrated on 4,000 people, and the others are replayed.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import datasets, interval, print_table, with_interval
from tests.support.processes import live_service

CALIBRATED_ON, LENGTH = 4000, 8


def replay(api, folder, people=None, random_lengths=()):
    """Each replayed person's ability from the adaptive test, from all their answers, and from random subsets."""
    answers = pl.read_csv(folder / "vocabulary/viqt/responses.csv")
    random = np.random.default_rng(0)
    everyone = random.permutation(answers["learner"].unique(maintain_order=True).to_numpy()).tolist()
    replayed = everyone[CALIBRATED_ON:][:people]
    api.post("/v1/banks", {"id": "viqt", "language": "en"})
    _import(api, answers.filter(pl.col("learner").is_in(everyone[:CALIBRATED_ON])))
    api.train("calibration", "viqt")

    theirs = answers.filter(pl.col("learner").is_in(replayed))
    correct = {(learner, item): bool(right) for learner, item, right in theirs.iter_rows()}
    scores = {"adaptive": [_take_test(api, learner, correct) for learner in replayed]}
    shuffled = theirs.sample(fraction=1, shuffle=True, seed=0)
    for name, length in {"full": 45, **{f"random {length}": length for length in random_lengths}}.items():
        _import(api, shuffled.group_by("learner").head(length).with_columns(learner=name + pl.col("learner")))
        api.post("/v1/classes", {"id": name, "learners": [name + learner for learner in replayed]})
        rows = api.get(f"/v1/banks/viqt/classes/{name}/report")["learners"]
        theta = {row["learner"]: row["ability"]["theta"] for row in rows}
        scores[name] = [theta[name + learner] for learner in replayed]
    return {name: np.array(values) for name, values in scores.items()}


def _import(api, answers):
    api.upload("/v1/banks/viqt/responses/import", answers.write_csv())


def _take_test(api, learner, correct):
    state = api.post("/v1/sessions", {"bank": "viqt", "learner": learner, "max_items": LENGTH})
    while item := state["item"]:
        answer = {"item": item["id"], "correct": correct[learner, item["id"]]}
        state = api.post(f"/v1/sessions/{state['id']}/answers", answer)
    return state["ability"]["theta"]


def main():
    with tempfile.TemporaryDirectory() as home, live_service(Path(home)) as api:
        scores = replay(api, datasets(), random_lengths=(LENGTH, 18))
    full = scores.pop("full")
    rows = [
        [name, with_interval(interval(lambda rows, s=short: np.corrcoef(s[rows], full[rows])[0, 1], range(len(full))))]
        for name, short in scores.items()
    ]
    print_table([f"Test ({len(full):,} people)", "Correlation with all 45 items"], rows)


if __name__ == "__main__":
    main()
