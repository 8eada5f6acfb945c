"""Learner tokens against IRT: seen words, ability from the first component, and newcomers.

python -m benchmarks.knowledge_learners
"""

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks import lexcomspal2
from benchmarks.common import best_seconds, interval, print_table, with_interval
from lexigauge.kit.metrics import log_losses
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.psychometrics.calibration import CalibrationSettings, ResponseMatrix, calibrate

BLOCK_LEARNERS = 11
"""Of 26, as the paper holds out 100 of 235."""
NEWCOMER_ANSWERS = 25
DRAWS = 10


def train(answers):
    return recipes.train(answers, Settings("es"), best_device())


def two_parameter(answers):
    table = np.full((answers.learners, len(answers.targets)), np.nan)
    table[answers.learner, answers.target] = answers.correct
    return calibrate(ResponseMatrix.from_table(table), CalibrationSettings(model="2pl"))


def seen_words(answers, parts):
    """Some learners' answers to the test words of a split are held out; the others' answers to them are known."""
    losses, sentences = {"share correct of the learner": [], "2PL": [], "shared": []}, []
    for split in (0, 2, 4):
        learners = np.random.default_rng(split).permutation(answers.learners)[:BLOCK_LEARNERS]
        in_block = np.isin(answers.learner, learners) & (parts[split] == "test")
        known, block = answers[~in_block], answers[in_block]
        irt = two_parameter(known)
        items = irt.items[block.target]
        chances = (
            (np.bincount(known.learner, known.correct) / np.bincount(known.learner))[block.learner],
            expit(items.discrimination * (irt.abilities[block.learner] - items.difficulty)),
            train(known).probabilities(block.learner, block.target),
        )
        for name, chance in zip(losses, chances, strict=True):
            losses[name].append(log_losses(block.correct, chance))
        sentences.append(block.sentence_numbers())
    found = {name: np.concatenate(parts) for name, parts in losses.items()}
    found["shared minus 2PL"] = found["shared"] - found["2PL"]
    groups = np.concatenate(sentences)
    rows = [[name, with_interval(interval(lambda r, x=loss: x[r].mean(), groups))] for name, loss in found.items()]
    print_table(["Seen words", "Log loss"], rows)


def first_component(answers):
    """Always against IRT ability from all the answers."""
    ability, rows = two_parameter(answers).abilities, []
    for share, seed in ((1, 0), (0.05, 0), (0.05, 1), (0.05, 2)):
        fitted = train(answers[np.random.default_rng(seed).random(len(answers)) < share])
        score = fitted.components.scores(fitted.vectors)[:, 0]
        found = interval(lambda r, score=score: np.corrcoef(score[r], ability[r])[0, 1], np.arange(len(score)))
        rows.append([f"{share:.0%}, seed {seed}", with_interval(found), f"{fitted.components.explained[0]:.0%}"])
    print_table(["Answers kept", "Correlation with IRT ability", "Explained variance"], rows)


def newcomers(answers, part):
    """Each learner is a newcomer to a network trained on the other three quarters, and is judged on unseen words."""
    random = np.random.default_rng(0)
    unseen = answers[part == "test"]
    logits = np.zeros((1 + DRAWS, len(unseen)))
    for fold in np.array_split(random.permutation(answers.learners), 4):
        fitted = train(answers[part == "train"].of_learners(np.setdiff1d(np.arange(answers.learners), fold)))
        network, rows = fitted.network, np.isin(unseen.learner, fold)
        pools = [np.flatnonzero((answers.learner == learner) & (part == "train")) for learner in fold]
        for draw in range(1 + DRAWS):
            given = answers[
                np.concatenate([random.permutation(pool)[: NEWCOMER_ANSWERS * (draw > 0)] for pool in pools])
            ]
            logits[draw, rows] = network.answer_logits(network.space.fold_in(given, fitted.terms), unseen[rows])

    def auc(rows, draws):
        return np.mean([roc_auc_score(unseen.correct[rows], logits[draw, rows]) for draw in draws])

    measures = {
        "no answers": lambda rows: auc(rows, [0]),
        f"{NEWCOMER_ANSWERS} answers": lambda rows: auc(rows, range(1, 1 + DRAWS)),
        "gain": lambda rows: auc(rows, range(1, 1 + DRAWS)) - auc(rows, [0]),
    }
    table = [[name, with_interval(interval(measure, unseen.learner, 200))] for name, measure in measures.items()]
    print_table(["Newcomers", "AUC"], table)
    one = given.of_learners(fold[:1])
    print(f"folding one in: {best_seconds(lambda: network.space.fold_in(one, fitted.terms)) * 1000:.1f} ms")


def main():
    answers, parts = lexcomspal2.load()
    seen_words(answers, parts)
    first_component(answers)
    newcomers(answers, parts[0])


if __name__ == "__main__":
    main()
