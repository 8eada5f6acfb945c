"""The recipes that fine-tune, trained on COWS-L2H's train part and judged on the same-prompt pairs of its dev part.

The defaults fit two cores. On a GPU try `--encoder FacebookAI/xlm-roberta-base --layers 12 --epochs 10
--learning-rate 5e-5`.
"""

import argparse
import time

import numpy as np
from scipy.special import expit, logit

from benchmarks.common import CACHE, print_table
from benchmarks.essays import data
from lexigauge.ml.encoders import best_device
from lexigauge.ml.essay_order import recipes
from lexigauge.ml.essay_order.corpus import fingerprint
from lexigauge.ml.essay_order.ordering import hits, log_losses
from lexigauge.ml.essay_order.score_training import better_of, frozen_and_tuned
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.training import Checkpoints


def trained(settings, checkpoints):
    """By name. Fine-tuning `score` also gives the frozen model, so both are shown whichever a job would keep."""
    if settings.recipe != "score":
        return {settings.recipe: recipes.train(data.cows("train"), settings, best_device(), checkpoints=checkpoints)}
    frozen, tuned = frozen_and_tuned(data.cows("train"), settings, best_device(), checkpoints=checkpoints)
    print(f"Fine-tuning is {better_of(frozen, tuned).notes['fine_tuning']}")
    return {"score, fine-tuned": tuned.model, "score, frozen": frozen.model}


def dev_margins(settings):
    folder = CACHE / f"essay-{settings.recipe}-{fingerprint(repr(settings)):x}"
    if not (folder / "margins.npz").exists():
        start, texts = time.process_time(), [essay.text for essay in data.cows("dev")]
        models = trained(settings, Checkpoints(folder))
        margins = {name: model.margins(texts, data.cows_pairs("dev")) for name, model in models.items()}
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "margins.npz", **margins)
        print(f"{settings.recipe}: {time.process_time() - start:.0f} s of CPU", flush=True)
    return dict(np.load(folder / "margins.npz"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--layers", type=int, default=4)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    options = vars(parser.parse_args())

    essays, pairs = data.cows("dev"), data.cows_pairs("dev")
    margins = {"longer is later": data.longer_is_later(essays, pairs)}
    for recipe in ("score", "siam", "pair"):
        margins |= dev_margins(Settings("es", recipe, fine_tune=True, **options))
    margins["fusion"] = logit((expit(margins["siam"]) + expit(margins["pair"])) / 2)

    learners = data.learners_of(essays, pairs)
    print(f"\n{len(pairs)} pairs by {len(set(learners))} learners; {options}\n")
    print_table(
        ["Method", "Accuracy", "Macro-F1", "Accuracy minus siam's", "Minus length's", "Log loss"],
        [
            [
                name,
                *data.accuracy_and_f1(one, learners),
                data.mean_by_learner(hits(one) - hits(margins["siam"]), learners),
                data.mean_by_learner(hits(one) - hits(margins["longer is later"]), learners),
                f"{log_losses(one).mean():.3f}" if name != "longer is later" else "",
            ]
            for name, one in margins.items()
        ],
    )


if __name__ == "__main__":
    main()
