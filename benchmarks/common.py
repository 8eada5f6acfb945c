"""What every benchmark needs: the data folder, timing, intervals and a table."""

import os
import time
from pathlib import Path

import numpy as np

CACHE = Path(".benchmarks")
"""Ignored by git: encoded texts and other intermediate results go here."""


def datasets():
    folder = os.environ.get("LEXIGAUGE_DATASETS")
    if not folder:
        raise SystemExit("Set LEXIGAUGE_DATASETS to the folder of real data; see docs/contributing.md.")
    return Path(folder)


def best_seconds(run, repeats=3):
    """The fastest of several runs: other load on the machine only ever adds time."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def interval(statistic, groups, resamples=1000, seed=0):
    """`statistic(rows)` on all rows, and its 95% interval from resampling whole groups (learners, passages...)."""
    _, group_of_row = np.unique(np.asarray(groups), return_inverse=True)
    members = np.split(np.argsort(group_of_row, kind="stable"), np.cumsum(np.bincount(group_of_row))[:-1])
    random = np.random.default_rng(seed)
    draws = [
        statistic(np.concatenate([members[group] for group in random.integers(len(members), size=len(members))]))
        for _ in range(resamples)
    ]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return statistic(np.arange(len(group_of_row))), low, high


def with_interval(estimate, digits=3):
    value, low, high = estimate
    return f"{value:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def print_table(header, rows):
    """Print Markdown, ready for the docs."""
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)
