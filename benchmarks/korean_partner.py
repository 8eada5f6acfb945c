"""Whether a second, larger model should judge beside the default one: python -m benchmarks.korean_partner

How the two share the premises was chosen on the core questions, so the other sets say whether a gain carries over.
"""

from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.korean_data import (
    PARTNER,
    CachedNli,
    Questions,
    auc,
    core_questions,
    klue_claims,
    minimal_pairs,
    paired_difference,
    read_set,
    topik_questions,
)
from lexigauge.ml.passages.corpus import shipped_passages
from lexigauge.ml.passages.judge import labelled_claims, support


def with_partner(claims):
    """The mean support of the two. They share out the premises, so that each is read once."""

    def reading(*views):
        return [replace(claim, views={view: claim.views[view] for view in views}) for claim in claims]

    return (support(CachedNli(), reading("nearest", "window")) + support(CachedNli(PARTNER), reading("covering"))) / 2


def statements(claims, truth, groups):
    truth, both = np.ravel(truth), (support(CachedNli(), claims), with_partner(claims))
    return paired_difference(lambda scores, rows: auc(truth[rows], scores[rows]), *both, groups)


def exam_rows(name, exam):
    claims = exam.claims(stem=True)
    both = [exam.right(each.reshape(exam.truth.shape)) for each in (support(CachedNli(), claims), with_partner(claims))]
    yield [f"{name}, AUC", *statements(exam.claims(), exam.truth, exam.groups.repeat(exam.truth.shape[1]))]
    yield [f"{name}, questions", *paired_difference(lambda right, rows: right[rows].mean(), *both, exam.groups)]


def main():
    rows = [*exam_rows("The core", Questions(core_questions())), *exam_rows("TOPIK", Questions(topik_questions()))]
    for name, passages in (("Own passages", shipped_passages()), ("Minimal pairs", minimal_pairs())):
        groups = [each.id for each in passages for _ in each.statements]
        rows.append([f"{name}, AUC", *statements(*labelled_claims(passages), groups)])
    klue = read_set("klue_nli", ["dev"])
    rows.append(["KLUE-NLI, AUC", *statements(*klue_claims(klue), [pair["passage"] for pair in klue])])
    print_table(["", "Shipped", "With the partner", "Difference"], rows)


if __name__ == "__main__":
    main()
