"""A passage job's model on the core questions: python -m benchmarks.korean_job

It is trained on the project's own passages, so no exam text is fitted. Delete .benchmarks/ to train it again.
"""

from benchmarks.common import CACHE, print_table
from benchmarks.korean_data import CachedNli, Questions, core_questions
from lexigauge.ml.encoders import best_device
from lexigauge.ml.passages.corpus import shipped_passages
from lexigauge.ml.passages.nli import Entailment
from lexigauge.ml.passages.training import Recipe, Training

NAME = "hard-negatives"
RECIPE = Recipe(epochs=1, trained_layers=6, learning_rate=2e-5, augment=False, hard_negatives=True)


def trained():
    folder = CACHE / f"passage-job-{NAME}"
    if not (folder / "tokenizer_config.json").exists():
        print(Training(shipped_passages(), {}, RECIPE, best_device()).fit_all(folder), "examples", flush=True)
    return Entailment.load(str(folder), best_device())


def main():
    core = Questions(core_questions())
    scores = core.support(CachedNli(NAME, trained))
    print_table(["", *core.HEADER], [core.row(NAME, scores, scores > 0)])


if __name__ == "__main__":
    main()
