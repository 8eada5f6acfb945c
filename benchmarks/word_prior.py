"""The English word prior on CompLex's test part, on senses of held-out words and on KVL.

`--rebuild` first fits the shipped weights again. Settings were chosen on CompLex's train and trial parts and on the
senses of one half of the words; the sense figures here come from the other half.
"""

import argparse
import csv
import zlib
from collections import defaultdict
from itertools import permutations

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.linear_model import LinearRegression

from benchmarks.common import CACHE, datasets, interval, print_table, with_interval
from lexigauge.kit.frequency import word_features
from lexigauge.kit.lemmas import ranked_lemmas, word_ranks
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.ml.word_prior.data import read_complex, read_senses
from lexigauge.ml.word_prior.fitting import Ratings, fit_prior
from lexigauge.ml.word_prior.inputs import Inputs, open_reader, read_forms, read_inputs
from lexigauge.ml.word_prior.prior import shipped_weights_path
from lexigauge.ml.word_prior.weights import PriorWeights
from lexigauge.psychometrics.ranks import RankCurve, difficulty_from_rank

HELD_OUT_FOLDS = range(5, 10)


def cached(name, compute):
    path = CACHE / f"word-prior-{name}.npz"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        np.savez(path, *compute())
    return list(np.load(path).values())


def correlation(measure, predicted, truth, groups):
    return with_interval(interval(lambda rows: measure(predicted[rows], truth[rows])[0], groups, resamples=500))


def report_complex(weights, inputs, test, baseline):
    truth, groups = np.array([word.rating for word in test]), [word.headword for word in test]
    predictions = {
        "frequency and length": baseline([word.word for word in test]),
        "prior, score": weights.scores(inputs),
        "prior, on the rank scale": weights.on_scale(weights.scores(inputs)),
        "prior, as difficulty": weights.difficulty(inputs),
    }
    print_table(
        [f"CompLex test, {len(test)} words", "Pearson", "Spearman"],
        [
            [name, *(correlation(measure, values, truth, groups) for measure in (pearsonr, spearmanr))]
            for name, values in predictions.items()
        ],
    )


def report_senses(inputs, ratings, lemmas):
    """Each fold's words are left out of both training sets."""
    fold = np.array([zlib.crc32(word.encode()) % 10 for word in ratings.headwords])
    predictions = {name: np.zeros(len(fold)) for name in ("lemma frequency", "prior, score", "prior, as difficulty")}
    senses_of = defaultdict(list)
    for held_out in HELD_OUT_FOLDS:
        train, test = np.flatnonzero(fold != held_out), np.flatnonzero((fold == held_out) & ratings.is_level)
        weights = fit_prior(inputs.select(train), ratings.select(train), lemmas)
        predictions["lemma frequency"][test] = word_ranks(ratings.headwords[test].tolist(), "en")
        predictions["prior, score"][test] = weights.scores(inputs.select(test))
        predictions["prior, as difficulty"][test] = weights.difficulty(inputs.select(test))
        for row in test:
            senses_of[ratings.headwords[row]].append(row)
    pairs = np.array([pair for rows in senses_of.values() for pair in permutations(rows, 2)])
    gaps = ratings.values[pairs[:, 1]] - ratings.values[pairs[:, 0]]

    def accuracy(values, gap):
        easier, harder = pairs[gaps >= gap].T
        credit = (np.sign(values[harder] - values[easier]) + 1) / 2
        return with_interval(interval(lambda rows: credit[rows].mean(), ratings.headwords[easier]))

    print_table(
        ["Senses", *(f"{gap} or more levels apart, {(gaps >= gap).sum()} pairs" for gap in (1, 2))],
        [[name, accuracy(values, 1), accuracy(values, 2)] for name, values in predictions.items()],
    )


def report_kvl(weights, reader, baseline):
    """KVL has no English sentences, so each word stands alone. Its train part chose the limit on difficulty."""
    with (datasets() / "vocabulary/kvl/all.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] != "train"]
    words, word = np.unique([row["en_target_word"] for row in rows], return_inverse=True)
    truth, language = -np.array([float(row["GLMM_score"]) for row in rows]), np.array([row["L1"] for row in rows])
    inputs = read_inputs(reader, [Target.locate(each, None) for each in words.tolist()])
    predictions = {
        "frequency and length": baseline(words.tolist())[word],
        "prior, score": weights.scores(inputs)[word],
        "prior, on the rank scale": weights.on_scale(weights.scores(inputs))[word],
        "prior, as difficulty": weights.difficulty(inputs)[word],
    }
    parts = {name: language == name for name in np.unique(language)}
    print_table(
        [f"KVL, {len(words)} words, Pearson by first language", *parts],
        [
            [name, *(correlation(pearsonr, values[part], truth[part], word[part]) for part in parts.values())]
            for name, values in predictions.items()
        ],
    )


def report_sizes(weights, lemmas):
    """Predictions summed over the lemmas, beside the size that a report gives for the same ability."""
    curve, thetas = RankCurve(), np.array([-1.5, -0.5, 0.5, 1.5])
    ranks = np.arange(1, curve.lemmas + 1)
    predicted = weights.on_scale(weights.word_scores(*(part[: curve.lemmas] for part in lemmas)))
    predicted_ranks = np.exp(predicted - difficulty_from_rank(1))
    sizes = [curve.probability_known(thetas, values).sum(axis=1).round() for values in (ranks, predicted_ranks)]
    print_table(["Ability", "Reported size", "Sum of predictions"], zip(thetas, *np.int64(sizes), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rebuild", action="store_true")
    rebuild = parser.parse_args().rebuild
    folder, reader = datasets() / "vocabulary", open_reader(best_device())
    train, trial, test = (
        read_complex(folder / f"complex/lcp_single_{part}.tsv") for part in ("train", "trial", "test")
    )
    rated = train + trial
    words = rated + read_senses(folder / "senses/senses.csv")
    ratings = Ratings(
        np.array([word.rating for word in words]),
        np.arange(len(words)) >= len(rated),
        np.array([word.headword for word in words]),
    )
    inputs = Inputs(*cached("train", lambda: vars(read_inputs(reader, words)).values()))
    lemmas = cached("lemmas", lambda: read_forms(reader, ranked_lemmas("en"))[1:])
    if rebuild:
        fit_prior(inputs, ratings, lemmas).save(shipped_weights_path())
    weights = PriorWeights.load(shipped_weights_path())
    line = LinearRegression().fit(word_features([word.word for word in rated], "en"), ratings.values[: len(rated)])

    def baseline(forms):
        return line.predict(word_features(forms, "en"))

    report_complex(weights, read_inputs(reader, test), test, baseline)
    report_senses(inputs, ratings, lemmas)
    report_kvl(weights, reader, baseline)
    report_sizes(weights, lemmas)


if __name__ == "__main__":
    main()
