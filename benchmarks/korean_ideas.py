"""Other ways to judge the core statements, and what choosing among them is worth: python -m benchmarks.korean_ideas

No stem is used here. Whatever is fitted or chosen is cross-validated by passage.
"""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss

from benchmarks.common import print_table
from benchmarks.korean_clauses import split_clauses
from benchmarks.korean_data import CachedNli, Questions, auc, calibration_sets, core_questions, margins
from lexigauge.ml.encoders import best_device, load_model, load_tokenizer
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.judge import support
from lexigauge.ml.passages.nli import Entailment

LARGER = "joeddav/xlm-roberta-large-xnli"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@torch.inference_mode()
def embed(texts):
    tokenizer, model = load_tokenizer(EMBEDDER), load_model(EMBEDDER, dtype=torch.bfloat16).eval()
    texts, vectors = sorted(set(texts), key=lambda text: (len(text), text)), []
    for start in range(0, len(texts), 64):
        batch = tokenizer(texts[start : start + 64], padding=True, truncation=True, return_tensors="pt")
        sums = (model(**batch)[0].float() * batch["attention_mask"][..., None]).sum(1)
        vectors.extend(torch.nn.functional.normalize(sums).numpy())
    return dict(zip(texts, vectors, strict=True))


def candidates(exam, nli):
    cases = exam.each(lambda passage, option, _: (passage, passage.claim(option).views["nearest"][1]))
    vectors = embed(text for passage, claim in cases for text in (claim, *passage.texts))

    def against(retrieve):
        return margins(nli([(passage.premise(retrieve(passage, text)), text) for passage, text in cases]))

    def weakest_clause(passage, text, whole):
        parts = split_clauses(text)
        pairs = [(passage.premise(passage.by_letters.match(part).nearest(2)), part) for part in parts]
        return margins(nli(pairs)).min() if len(parts) > 1 else whole

    one, three = (against(lambda p, text, count=count: p.by_letters.match(text).nearest(count)) for count in (1, 3))
    two, five = (against(lambda p, text, count=count: p.by_words.match(text).covering(count)) for count in (2, 5))
    window = against(lambda p, text: p.by_letters.match(text).window(3))
    alone, mean = against(lambda p, text: []), (one + two + window) / 3
    scores = {
        "bigrams, 1 sentence": one,
        "bigrams, 3 sentences": three,
        "bigrams, 3 consecutive sentences": window,
        "morphemes, 2 sentences": two,
        "morphemes, 5 sentences": five,
        "embeddings, 2 sentences": against(lambda p, t: np.argsort([-vectors[s] @ vectors[t] for s in p.texts])[:2]),
        "the weakest clause": np.array([weakest_clause(*case, whole) for case, whole in zip(cases, two, strict=True)]),
        "no passage at all": alone,
        "three retrievals": mean,
        "three retrievals, less the score with no passage": mean - alone,
        "three retrievals, plus a third of that score": mean + alone / 3,
        "three retrievals and the negation (shipped)": exam.support(nli),
    }
    return {name: each.reshape(exam.truth.shape) for name, each in scores.items()}


def cross_validated(exam, predict):
    """`predict(train, test)` gives the test questions' probabilities."""
    probabilities = np.empty(exam.truth.shape)
    for train, test in exam.folds():
        probabilities[test] = predict(train, test)
    return probabilities


def calibrated(exam, scores, train, test):
    return Calibration.fit(scores[train].ravel(), exam.truth[train].ravel())(scores[test])


def said_in_folds(exam, scores):
    return cross_validated(exam, lambda train, test: calibrated(exam, scores, train, test)) >= 0.5


def report_ideas(exam, scores):
    def best(train, test):
        return calibrated(exam, max(scores.values(), key=lambda each: auc(exam.truth[train], each[train])), train, test)

    def stacked(train, test):
        features = np.stack(list(scores.values()), axis=-1)
        model = LogisticRegression(C=0.01).fit(np.concatenate(features[train]), exam.truth[train].ravel())
        return model.predict_proba(np.concatenate(features[test]))[:, 1].reshape(len(test), -1)

    rows = [exam.row(name, each, said_in_folds(exam, each)) for name, each in scores.items()]
    for name, predict in (
        ("the best of these, chosen in each fold", best),
        ("all of these, weighted in each fold", stacked),
    ):
        probabilities = cross_validated(exam, predict)
        rows.append(exam.row(name, probabilities, probabilities >= 0.5))
    print_table(["", *exam.HEADER], rows)


def report_calibrations(exam, nli):
    sources = calibration_sets()
    scores = exam.support(nli)
    fitted = {name: Calibration.fit(support(nli, claims), truth)(scores) for name, (claims, truth) in sources.items()}

    def loss(probabilities, rows):
        return log_loss(exam.truth[rows].ravel(), probabilities[rows].ravel())

    def errors(probabilities, rows):
        return -balanced_accuracy_score(exam.truth[rows].ravel(), probabilities[rows].ravel() >= 0.5)

    def chosen_by(cost, among):
        return cross_validated(exam, lambda train, test: min(among, key=lambda each: cost(each, train))[test])

    among = list(fitted.values())
    fitted["chosen in each fold by log loss"] = chosen_by(loss, among)
    fitted["chosen in each fold by balanced accuracy"] = chosen_by(errors, among)
    rows = [
        [name, exam.row(name, each, each >= 0.5)[2], f"{loss(each, slice(None)):.3f}"] for name, each in fitted.items()
    ]
    print_table(["Calibrated on", "Balanced accuracy", "Log loss"], rows)


def report_larger_model(exam, nli):
    pairs = exam.each(lambda passage, option, _: passage.claim(option).views["covering"])
    larger = CachedNli(LARGER.split("/")[1], lambda: Entailment.load(LARGER, best_device()))
    one, default = margins(larger(pairs)).reshape(exam.truth.shape), exam.support(nli)
    both = one / one.std() + default / default.std()
    rows = [
        exam.row(name, each, said_in_folds(exam, each)) for name, each in ((LARGER, one), ("added to shipped", both))
    ]
    print_table(["", *exam.HEADER], rows)


def main():
    exam, nli = Questions(core_questions()), CachedNli()
    report_calibrations(exam, nli)
    report_ideas(exam, candidates(exam, nli))
    report_larger_model(exam, nli)


if __name__ == "__main__":
    main()
