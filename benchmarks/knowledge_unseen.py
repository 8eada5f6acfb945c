"""Learner tokens on sentences that training never saw, beside the baselines.

python -m benchmarks.knowledge_unseen [--recipe paper --splits 0 --epochs 1] [--encoder NAME]
"""

import argparse
import time

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks import lexcomspal2
from benchmarks.common import CACHE, interval, print_table, with_interval
from lexigauge.kit.metrics import calibration_error, log_losses
from lexigauge.ml.encoders import best_device, load_model, load_tokenizer
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.metrics import baselines
from lexigauge.ml.learner_tokens.settings import DEFAULT_ENCODER, Settings

STRONGER_BASELINE = "ability_frequency_length"


def first_layers(name, layers):
    """A copy of an encoder without its upper layers, on which `paper` trains in minutes."""
    folder = CACHE / f"{name.replace('/', '--')}-{layers}"
    load_tokenizer(name).save_pretrained(folder)
    load_model(name, num_hidden_layers=layers).save_pretrained(folder)
    return str(folder)


def predict_split(answers, part, options):
    """Each model's chances for one part of a split. Training holds out validation sentences of its own."""
    settings = Settings("es", options.encoder, options.recipe, options.epochs)
    is_kept = np.random.default_rng(0).random(len(answers)) < options.share
    training = answers[np.isin(part, options.learn_from) & (part != options.part) & is_kept]
    unseen = answers[part == options.part]
    started = time.process_time()
    fitted = recipes.train(training, settings, best_device())
    print(f"trained in {time.process_time() - started:.0f} s of CPU: {fitted.metrics}", flush=True)
    share_correct = np.bincount(training.learner, training.correct) / np.bincount(training.learner)
    correlation = np.corrcoef(fitted.components.scores(fitted.vectors)[:, 0], share_correct)[0, 1]
    print(f"first component against share correct: {correlation:.3f}", flush=True)
    network = fitted.probabilities(unseen.learner, unseen.target)
    chances = {**baselines(training, unseen, "es"), settings.recipe: network}
    if settings.recipe == "paper":
        folded_in = fitted.network.space.fold_in(training, fitted.terms)
        chances["paper, learners folded in"] = expit(fitted.network.answer_logits(folded_in, unseen))
    return unseen, chances


def report(results, recipe):
    """Means over the splits; the intervals resample sentences."""
    split = np.concatenate([np.full(len(unseen), number) for number, (unseen, _) in enumerate(results)])
    sentence = np.concatenate([unseen.sentence_numbers() for unseen, _ in results])
    correct = np.concatenate([unseen.correct for unseen, _ in results])
    chances = {name: np.concatenate([found[name] for _, found in results]) for name in results[0][1]}

    def mean_of(measure, name, rows):
        parts = [rows[split[rows] == number] for number in np.unique(split[rows])]
        return np.mean([measure(correct[part], chances[name][part]) for part in parts])

    def cell(statistic, digits=3):
        return with_interval(interval(statistic, sentence, resamples=300), digits)

    measures = (roc_auc_score, lambda *pair: log_losses(*pair).mean(), calibration_error)
    table = [
        [name, *(cell(lambda rows, m=measure, name=name: mean_of(m, name, rows)) for measure in measures)]
        for name in chances
    ]
    print_table(["Model", "AUC", "Log loss", "Calibration error"], table)
    gain = cell(lambda rows: mean_of(measures[0], recipe, rows) - mean_of(measures[0], STRONGER_BASELINE, rows), 4)
    print(f"AUC above {STRONGER_BASELINE}: {gain}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", default="shared", choices=["shared", "paper"])
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--splits", type=int, nargs="+", default=[0, 2, 4])
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--part", default="test", choices=["test", "val"], help="choose settings on split 0's val")
    parser.add_argument("--learn-from", nargs="+", default=["train", "val"], choices=["train", "val"])
    parser.add_argument("--share", type=float, default=1, help="of the training answers, drawn at random")
    parser.add_argument("--layers", type=int, help="cut the encoder to so many")
    options = parser.parse_args()
    if options.layers:
        options.encoder = first_layers(options.encoder, options.layers)
    answers, parts = lexcomspal2.load()
    report([predict_split(answers, parts[split], options) for split in options.splits], options.recipe)


if __name__ == "__main__":
    main()
