"""The passage job's models on the core questions: python -m benchmarks.korean_job

They are trained on the project's own passages, so no exam text is fitted. Delete .benchmarks/ to train them again.
"""

from dataclasses import replace
from functools import partial

from benchmarks.common import CACHE, print_table
from benchmarks.korean_data import CachedNli, Questions, core_questions, read_set
from lexigauge.ml.encoders import best_device
from lexigauge.ml.korean.eda import index_synonyms
from lexigauge.ml.passages.corpus import shipped_passages
from lexigauge.ml.passages.nli import Entailment
from lexigauge.ml.passages.training import Recipe, Training

RUNS = {
    "paper": (Recipe(epochs=1, trained_layers=2), False),
    "hard-negatives": (
        Recipe(epochs=1, trained_layers=6, learning_rate=2e-5, augment=False, hard_negatives=True),
        True,
    ),
}
"""Each with whether the passages' labelled statements are trained on too."""


def trained(name):
    folder = CACHE / f"passage-job-{name}"
    if not (folder / "tokenizer_config.json").exists():
        recipe, with_labels = RUNS[name]
        passages = [each if with_labels else replace(each, statements={}) for each in shipped_passages()]
        synonyms = index_synonyms(row["lemmas"] for row in read_set("synonyms", ["synsets"]))
        print(name, Training(passages, synonyms, recipe, best_device()).fit_all(folder), "examples", flush=True)
    return Entailment.load(str(folder), best_device())


def main():
    core, rows = Questions(core_questions()), []
    for name in reversed(RUNS):
        scores = core.support(CachedNli(name, partial(trained, name)))
        rows.append(core.row(name, scores, scores > 0))
        print(rows[-1], flush=True)
    print_table(["", *core.HEADER], rows)


if __name__ == "__main__":
    main()
