"""Other ways to judge the core statements, and what choosing among them is worth: python -m benchmarks.korean_ideas

No stem is used here. Whatever is fitted or chosen is cross-validated by passage.
"""

from itertools import combinations, product

import numpy as np
import torch
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import korean_wording as wording
from benchmarks.common import print_table
from benchmarks.korean_clauses import split_clauses
from benchmarks.korean_data import (
    PARTNER,
    CachedNli,
    Questions,
    auc,
    calibration_sets,
    core_questions,
    margins,
    minimal_pairs,
)
from benchmarks.korean_partner import with_partner
from benchmarks.korean_probe import fit_probe
from lexigauge.ml.encoders import load_model, load_tokenizer
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.corpus import shipped_passages
from lexigauge.ml.passages.judge import labelled_claims, support
from lexigauge.ml.passages.reading import DENIED, Passage

SIBLING = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
# CPU seconds a question for the default model; how many times as long the partner takes; and the most that is allowed.
SECONDS, PARTNER_COST, MOST_SECONDS = {"nearest": 0.25, "covering": 0.42, "window": 0.57, DENIED: 0.44}, 2.35, 2.75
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


def retrievals(read, nli):
    cases = [(passage, claim.views["nearest"][1]) for passage, claim in read]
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
    unread, mean = against(lambda p, text: []), (one + two + window) / 3
    return {
        "bigrams, 1 sentence": one,
        "bigrams, 3 sentences": three,
        "bigrams, 3 consecutive sentences": window,
        "morphemes, 2 sentences": two,
        "morphemes, 5 sentences": five,
        "embeddings, 2 sentences": against(lambda p, t: np.argsort([-vectors[s] @ vectors[t] for s in p.texts])[:2]),
        "the weakest clause": np.array([weakest_clause(*case, whole) for case, whole in zip(cases, two, strict=True)]),
        "no passage at all": unread,
        "three retrievals": mean,
        "three retrievals, less the score with no passage": mean - unread,
        "three retrievals, plus a third of that score": mean + unread / 3,
    }


def viewed(claims, view):
    return [claim.views.get(view, claim.views["covering"]) for claim in claims]


def rewordings(read, nli):
    """Each changes one thing in the default model's recipe, which is a mean of four scores."""
    claims = [claim for _, claim in read]
    base, covering = support(nli, claims), margins(nli(viewed(claims, "covering")))

    def asked(reword):
        return margins(nli([reword(*each) for each in read]))

    def with_signals(cases):
        signals = [wording.signals(*each) for each in cases]
        return np.column_stack([support(nli, [claim for _, claim in cases]), signals])

    pairs = [(Passage(each.text), each.statements) for each in minimal_pairs()]
    examples = [(passage, passage.claim(text)) for passage, statements in pairs for text in statements]
    weighed = LogisticRegression().fit(with_signals(examples), [truth for _, each in pairs for truth in each.values()])
    chances = np.stack([log_softmax(nli(viewed(claims, view)), 1) for view in ("nearest", "window", "covering")]).max(0)
    return {
        "three retrievals and the negation (shipped)": base,
        "with ten signals of wording": weighed.decision_function(with_signals(read)),
        "with the sentence that a pronoun points to": base + (asked(wording.with_antecedents) - covering) / 4,
        "without attribution frames": base + (asked(wording.without_attribution) - covering) / 4,
        "less the statement with an antonym": base + (covering - asked(wording.with_antonym)) / 4,
        "plus the statement as the premise": base + asked(wording.backwards) / 4,
        "the highest entailment less the highest contradiction": margins(chances),
    }


def other_models(claims):
    """Those to show, and near variants that are only chosen among. Scales are matched on the shipped statements."""
    partner, probe = CachedNli(PARTNER), fit_probe(*labelled_claims(minimal_pairs()))
    own = labelled_claims(shipped_passages())[0]

    def scaled(scorer):
        return scorer(claims) / scorer(own).std()

    def default(some):
        return support(CachedNli(), some)

    def larger(some):
        return margins(partner(viewed(some, "covering")))

    def probed(some):
        return probe(viewed(some, "covering"))

    def probed_twice(some):
        return probed(some) + probe(viewed(some, "window"))

    shown = {
        "the default model's sibling, 2 sentences": margins(CachedNli(SIBLING)(viewed(claims, "covering"))),
        "the partner, 2 sentences": larger(claims),
        "the partner, three retrievals and the negation": support(partner, claims),
        "a probe on the partner, 2 sentences": probed(claims),
        "that probe added to the default model": scaled(default) + scaled(probed),
        "both models, sharing the premises": with_partner(claims),
    }
    return shown, [
        probed_twice(claims),
        scaled(default) + scaled(probed_twice),
        scaled(default) + scaled(larger),
        with_partner(claims) + (scaled(probed) * larger(own).std() - larger(claims)) / 4,
    ]


def sharings(claims):
    """Every way for one model or both to read some of the views, if the pair is fast enough."""
    choices = [views for size in range(1, 5) for views in combinations(SECONDS, size)]
    choices = [views for views in choices if DENIED not in views or "covering" in views]

    def means(nli):
        scores = {view: margins(nli(viewed(claims, view))) * (-1 if view == DENIED else 1) for view in SECONDS}
        return {views: np.mean([scores[view] for view in views], 0) for views in choices}

    def seconds(views):
        return sum(SECONDS[view] for view in views)

    default, partner = means(CachedNli()), means(CachedNli(PARTNER))
    fast = [
        pair for pair in product(choices, repeat=2) if seconds(pair[0]) + PARTNER_COST * seconds(pair[1]) < MOST_SECONDS
    ]
    return [*default.values(), *partner.values(), *(default[first] + partner[second] for first, second in fast)]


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


def report_ideas(exam):
    read = exam.each(lambda passage, option, _: (passage, passage.claim(option)))
    claims, nli = [claim for _, claim in read], CachedNli()
    models, variants = other_models(claims)
    shown = retrievals(read, nli) | rewordings(read, nli) | models
    shown = {name: each.reshape(exam.truth.shape) for name, each in shown.items()}
    one_model = [each for name, each in shown.items() if name not in models]
    tried = [*shown.values(), *(each.reshape(exam.truth.shape) for each in variants + sharings(claims))]
    signals = np.reshape([wording.signals(*each) for each in read], (*exam.truth.shape, -1))
    features = np.concatenate([np.stack(list(shown.values()), axis=-1), signals], axis=-1)

    def area(scores, rows):
        return auc(exam.truth[rows], scores[rows])

    def best_by(merit, among=tried):
        return lambda train, test: calibrated(exam, max(among, key=lambda each: merit(each, train)), train, test)

    def stacked(train, test):
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced"))
        model.fit(np.concatenate(features[train]), exam.truth[train].ravel())
        return model.predict_proba(np.concatenate(features[test]))[:, 1].reshape(len(test), -1)

    rows = [exam.row(name, each, said_in_folds(exam, each)) for name, each in shown.items()]
    choices = {
        "the default model's best row by AUC, chosen in each fold": best_by(area, one_model),
        f"the best of {len(tried)} by AUC, chosen in each fold": best_by(area),
        "the best by question accuracy, chosen in each fold": best_by(lambda s, at: exam.right(s)[at].mean()),
        "all rows and signals, weighted in each fold": stacked,
    }
    for name, predict in choices.items():
        probabilities = cross_validated(exam, predict)
        rows.append(exam.row(name, probabilities, probabilities >= 0.5))
    print_table(["", *exam.HEADER], rows)


def report_calibrations(exam, nli):
    scores, sources = exam.support(nli), calibration_sets()
    pairs = labelled_claims(minimal_pairs())
    sources["minimal pairs"] = pairs
    for name, source in (("own passages and minimal pairs", "own passages"), ("all three", "both")):
        sources[name] = (sources[source][0] + pairs[0], sources[source][1] + pairs[1])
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


def main():
    exam = Questions(core_questions())
    report_ideas(exam)
    report_calibrations(exam, CachedNli())


if __name__ == "__main__":
    main()
