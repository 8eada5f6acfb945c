"""The recipes that fine-tune, trained on COWS-L2H's train part and judged on the same-prompt pairs of its dev part.

The defaults fit two cores. On a GPU try `--encoder FacebookAI/xlm-roberta-base --layers 12 --epochs 10`.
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
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.training import Checkpoints


def dev_margins(settings):
    folder = CACHE / f"essay-{settings.recipe}-{fingerprint(repr(settings)):x}"
    if not (folder / "margins.npy").exists():
        start = time.process_time()
        model = recipes.train(data.cows("train"), settings, best_device(), checkpoints=Checkpoints(folder))
        margins = model.margins([essay.text for essay in data.cows("dev")], data.cows_pairs("dev"))
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "margins.npy", margins)
        print(f"{settings.recipe}: {time.process_time() - start:.0f} s of CPU", flush=True)
    return np.load(folder / "margins.npy")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--layers", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=1)
    options = vars(parser.parse_args())

    essays, pairs = data.cows("dev"), data.cows_pairs("dev")
    margins = {"longer is later": data.longer_is_later(essays, pairs)}
    margins |= {recipe: dev_margins(Settings("es", recipe, **options)) for recipe in ("siam", "pair")}
    margins["fusion"] = logit((expit(margins["siam"]) + expit(margins["pair"])) / 2)
    margins["score, fine-tuned"] = dev_margins(Settings("es", fine_tune=True, **options))
    margins["score, frozen"] = dev_margins(Settings("es", **options))

    learners = data.learners_of(essays, pairs)
    print(f"\n{len(pairs)} pairs by {len(set(learners))} learners; {options}\n")
    print_table(
        ["Method", "Accuracy", "Macro-F1", "Accuracy minus siam's", "Log loss"],
        [
            [
                name,
                *data.accuracy_and_f1(one, learners),
                data.mean_by_learner(hits(one) - hits(margins["siam"]), learners),
                f"{log_losses(one).mean():.3f}" if name != "longer is later" else "",
            ]
            for name, one in margins.items()
        ],
    )


if __name__ == "__main__":
    main()
