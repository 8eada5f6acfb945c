"""Accuracy of the shipped passage judge beside its baselines: python -m benchmarks.korean_passages [--ship]

--ship also rewrites the figures that the service shows.
"""

import json
import sys

import numpy as np

from benchmarks.common import interval, print_table, with_interval
from benchmarks.korean_data import (
    CachedNli,
    Questions,
    core_questions,
    klue_claims,
    read_set,
    statement_figures,
    topik_questions,
)
from lexigauge.ml.korean.stems import choose, read_stem
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.corpus import shipped_files
from lexigauge.ml.passages.judge import support
from lexigauge.ml.passages.reading import Passage


def answered_rightly(exam, nli):
    """As the service answers: by its own reading of the stem, and wrong wherever it gives no answer."""
    right = []
    for question, scores in zip(exam.questions, exam.support(nli, stem=True), strict=True):
        stem = read_stem(question["question"], question["options"])
        answers = stem.wants is not None and not stem.other_subject and not stem.needs_box
        right.append(answers and choose(scores, stem.wants) == question["answer"])
    return np.array(right, dtype=float)


def overlap(passage, statement, stem=""):
    match = passage.by_letters.match(statement)
    return match.coverage(match.nearest(1))


def report_exam(title, exam, nli, calibration):
    probabilities = calibration(exam.support(nli))
    said, right = probabilities >= 0.5, answered_rightly(exam, nli)
    shared = np.reshape(exam.each(overlap), exam.truth.shape)
    groups = list(dict.fromkeys(exam.groups))
    passage_of = dict(zip(exam.groups, exam.passages, strict=True))
    others = [passage_of[groups[groups.index(group) - len(groups) // 2]] for group in exam.groups]
    misled = calibration(exam.support(nli, passages=others))
    always = np.ones_like(probabilities)
    print(f"\n{title}: {len(right)} questions, {len(groups)} passages\n")
    rows = [
        exam.row("always true", always, always > 0),
        exam.row("n-gram overlap", shared, shared > np.median(shared)),
        exam.row("the wrong passage", misled, misled >= 0.5),
        exam.row("shipped", probabilities, said, right),
    ]
    print_table(["", *exam.HEADER], rows)
    return probabilities, right


def report_details(exam, probabilities, right):
    rows = []
    for quality in sorted({question["key_quality"] for question in exam.questions}):
        part = [index for index, question in enumerate(exam.questions) if question["key_quality"] == quality]
        chosen = Questions([exam.questions[index] for index in part])
        rows.append(
            chosen.row(f"{quality} ({len(part)})", probabilities[part], probabilities[part] >= 0.5, right[part])
        )
    print_table(["Key", *exam.HEADER], rows)
    bins = np.minimum(probabilities * 5, 4).astype(int)
    rows = [
        [f"{probabilities[bins == at].mean():.2f}", f"{exam.truth[bins == at].mean():.2f}", (bins == at).sum()]
        for at in np.unique(bins)
    ]
    print_table(["Mean probability", "Share true", "Statements"], rows)
    print(
        "Brier score",
        with_interval(interval(lambda rows: ((probabilities - exam.truth)[rows] ** 2).mean(), exam.groups)),
    )


def report_klue(nli, calibration):
    pairs = read_set("klue_nli", ["dev"])
    claims, truth = klue_claims(pairs)
    probabilities = calibration(support(nli, claims))
    shared = np.array([overlap(Passage(pair["passage"]), pair["statement"]) for pair in pairs])
    always, groups = np.ones(len(pairs)), [pair["passage"] for pair in pairs]
    systems = [
        ("always true", always, 0),
        ("n-gram overlap", shared, np.median(shared)),
        ("shipped", probabilities, 0.5),
    ]
    print(f"\nKLUE-NLI: {len(pairs)} pairs\n")
    rows = [
        [name, *map(with_interval, statement_figures(np.array(truth), scores, scores > cut, groups))]
        for name, scores, cut in systems
    ]
    print_table(["", *Questions.HEADER[:3]], rows)


def ship(exam, probabilities, right):
    auc, balanced, _, questions = exam.figures(probabilities, probabilities >= 0.5, right)
    named = [
        ("Five-option questions answered rightly", questions, 0.2),
        ("Statements judged rightly (balanced)", balanced, 0.5),
        ("Statement AUC", auc, 0.5),
    ]
    figures = [
        {
            "name": name,
            **dict(zip(("value", "low", "high"), np.round(figure, 3).tolist(), strict=True)),
            "baseline": chance,
        }
        for name, figure, chance in named
    ]
    measured = {
        "measured_on": f"{len(right)} reading questions of the Korean CSAT and its mock exams",
        "figures": figures,
    }
    (shipped_files() / "accuracy.json").write_text(json.dumps(measured, indent=2) + "\n")


def main():
    nli, calibration, core = CachedNli(), Calibration.load(shipped_files()), Questions(core_questions())
    results = report_exam("CSAT core", core, nli, calibration)
    report_details(core, *results)
    if "--ship" in sys.argv:
        ship(core, *results)
    report_exam("TOPIK", Questions(topik_questions()), nli, calibration)
    report_klue(nli, calibration)


if __name__ == "__main__":
    main()
