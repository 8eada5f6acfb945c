"""The shipped models' accuracy and calibration, by nested cross-validation and on the dev parts."""

import argparse

import numpy as np
from scipy.special import expit

from benchmarks.common import interval, print_table, with_interval
from benchmarks.essays import data
from benchmarks.essays.shipped import shipped_settings
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.description import shipped_models
from lexigauge.ml.essay_order.features import rows_of
from lexigauge.ml.essay_order.head import Head
from lexigauge.ml.essay_order.head_fitting import fit_head
from lexigauge.ml.essay_order.ordering import hits, log_losses

CONFIDENCE_BINS = [0.5, 0.6, 0.7, 0.8, 0.9, 1.01]


def unseen_scores(essays, blocks, fold_of, folds):
    """Scaling, the choice of settings and calibration all happen inside `fit_head`, on the other folds."""
    scores = np.full(len(essays), np.nan)
    for fold in folds:
        inside, outside = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        head = fit_head([essays[row] for row in inside], rows_of(blocks, inside))
        scores[outside] = head.scores(rows_of(blocks, outside))
    return scores


def calibration_error(margins):
    """The mean gap between confidence and accuracy, over five bins of confidence."""
    confidence = expit(np.abs(margins))
    return np.abs(np.bincount(np.digitize(confidence, CONFIDENCE_BINS), confidence - hits(margins))).sum() / len(
        margins
    )


def calibration(name, margins, learners):
    """Beside the gap, the one that chance alone leaves: outcomes are drawn from the stated probabilities."""
    random = np.random.default_rng(0)
    drawn = np.where(random.random((1000, len(margins))) < expit(margins), margins, -margins)
    by_chance = np.percentile([calibration_error(one) for one in drawn], [50, 2.5, 97.5])
    gap = interval(lambda rows: calibration_error(margins[rows]), learners)
    return [name, with_interval(gap), with_interval(by_chance), f"{log_losses(margins).mean():.3f}"]


def comparison(name, essays, pairs, scores):
    margins, longer = scores[pairs.later] - scores[pairs.earlier], data.longer_is_later(essays, pairs)
    learners = data.learners_of(essays, pairs)
    gain = data.mean_by_learner(hits(margins) - hits(longer), learners)
    return [name, len(pairs), *data.accuracy_and_f1(margins, learners), *data.accuracy_and_f1(longer, learners), gain]


def spanish():
    essays, pairs = data.cows("train", "dev"), data.cows_pairs("train", "dev")
    blocks = data.frozen_blocks(essays, shipped_settings("es"))
    scores = unseen_scores(essays, blocks, corpus.folds(essays, 5, "outer"), range(5))
    is_dev = np.arange(len(essays)) >= len(data.cows("train"))
    dev_scores = unseen_scores(essays, blocks, is_dev, [True])
    beginner = np.array([(essays[row].level or np.inf) <= 3 for row in pairs.earlier])
    print_table(
        ["Pairs", "Count", "Accuracy", "Macro-F1", "Longer is later", "Its macro-F1", "Paired gain"],
        [
            comparison("Same prompt", essays, pairs, scores),
            comparison("beginners (SPA 1 to 3 at the earlier essay)", essays, pairs.where(beginner), scores),
            comparison("the rest", essays, pairs.where(~beginner), scores),
            comparison("dev alone, trained on train", essays, pairs.where(is_dev[pairs.earlier]), dev_scores),
            comparison("Different prompts", essays, data.cows_pairs("train", "dev", slice="cross_prompt"), scores),
        ],
    )

    twins = data.cows_pairs("train", "dev", slice="same_quarter")
    favoured = data.mean_by_learner(hits(scores[twins.later] - scores[twins.earlier]), data.learners_of(essays, twins))
    print(f"\nOf two essays from one quarter, the one on the second prompt is put later: {favoured}\n")

    margins = scores[pairs.later] - scores[pairs.earlier]
    learners, parts = (
        data.learners_of(essays, pairs),
        {"all": slice(None), "beginners": beginner, "the rest": ~beginner},
    )
    print_table(
        ["Pairs", "Calibration gap", "A perfectly calibrated model's", "Log loss"],
        [calibration(name, margins[rows], learners[rows]) for name, rows in parts.items()],
    )
    print()
    confidence = expit(np.abs(margins))
    bins = [np.digitize(confidence, CONFIDENCE_BINS) == number for number in range(1, len(CONFIDENCE_BINS))]
    print_table(
        ["Mean stated probability", "Share right", "Pairs"],
        [[f"{confidence[rows].mean():.3f}", f"{hits(margins[rows]).mean():.3f}", rows.sum()] for rows in bins],
    )


def italian():
    essays, dev = data.merlin("train", "dev"), data.merlin("dev")
    fold_of = corpus.folds(essays, 5, "outer")
    print("\nCross-validation over all of MERLIN")
    blocks = data.frozen_blocks(essays, shipped_settings("it"))
    against_length(essays, unseen_scores(essays, blocks, fold_of, range(5)), fold_of)
    print("\nThe shipped weights on its dev part")
    scores = Head.load(shipped_models()["it"]).scores(data.frozen_blocks(dev, shipped_settings("it")))
    against_length(dev, scores, np.zeros(len(dev)))


def against_length(essays, scores, fold_of):
    """Every pair of different level that one model scored. Intervals resample essays, since each is in many pairs."""
    levels = np.array([essay.level for essay in essays])
    measures = {
        "words": np.array([len(essay.text.split()) for essay in essays]),
        "characters": np.array([len(essay.text) for essay in essays]),
    }

    def margins(values, rows):
        counted = (levels[rows] > levels[rows, None]) & (fold_of[rows] == fold_of[rows, None])
        return (values[rows] - values[rows, None])[counted]

    def accuracy(values, rows):
        return hits(margins(values, rows)).mean()

    def shown(statistic):
        return with_interval(interval(statistic, np.arange(len(essays))))

    table = [["shipped", shown(lambda rows: accuracy(scores, rows)), ""]]
    for name, lengths in measures.items():
        gain = shown(lambda rows, lengths=lengths: accuracy(scores, rows) - accuracy(lengths, rows))
        table.append([f"more {name}", shown(lambda rows, lengths=lengths: accuracy(lengths, rows)), gain])
    found = margins(scores, np.arange(len(essays)))
    print(f"\n{len(found)} pairs of {len(essays)} essays; calibration error {calibration_error(found):.3f}\n")
    print_table(["Method", "Accuracy", "Shipped model's paired gain"], table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=["es", "it"])
    language = parser.parse_args().language
    if language != "it":
        spanish()
    if language != "es":
        italian()
