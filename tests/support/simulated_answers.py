"""Simulated learners' answers to items whose true parameters are known."""

import numpy as np

from lexigauge.psychometrics.calibration import ResponseMatrix
from lexigauge.psychometrics.response_model import ItemParameters, probability_correct


def random_items(random, count, guessing=0.0, spread=1.0):
    slopes = random.lognormal(0.2, 0.3, count)
    return ItemParameters(slopes, random.normal(0, spread, count), np.full(count, guessing))


def answer_table(random, theta, items):
    """Learners by items, 1 or 0."""
    return (random.random((len(theta), len(items))) < probability_correct(theta, items).T).astype(float)


def sparse_answers(random, theta, items, each):
    """Each learner answers `each` different items: one from each of that many equal parts of the bank."""
    part = len(items) // each
    item = (random.integers(part, size=(len(theta), each)) + part * np.arange(each)).ravel()
    sitting, asked = np.repeat(np.arange(len(theta)), each), items[item]
    known = 1 / (1 + np.exp(-asked.discrimination * (theta[sitting] - asked.difficulty)))
    right = random.random(len(item)) < asked.guessing + (1 - asked.guessing) * known
    return ResponseMatrix(sitting, item, right.astype(np.int8), range(len(theta)), range(len(items)))


def wide_csv(table, prefix="p", items=None):
    items = items or [f"i{column}" for column in range(table.shape[1])]
    rows = (
        ",".join([f"{prefix}{row}", *("" if np.isnan(cell) else str(int(cell)) for cell in cells)])
        for row, cells in enumerate(table)
    )
    return "\n".join([",".join(["learner", *items]), *rows]) + "\n"


def rmse(estimate, truth):
    return float(np.sqrt(np.mean((np.asarray(estimate) - truth) ** 2)))
