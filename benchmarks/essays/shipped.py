"""Rebuild the shipped weights: `python -m benchmarks.essays.shipped es it`."""

import argparse

from benchmarks.essays import data
from lexigauge.kit.resources import shipped_folder
from lexigauge.ml.essay_order.description import describe
from lexigauge.ml.essay_order.head_fitting import fit_head
from lexigauge.ml.essay_order.settings import SCORE_LAYERS, Settings

# MERLIN's dev part is kept out, since it is what the Italian model is judged on. COWS-L2H is cross-validated.
TRAINING = {"es": lambda: data.cows("train", "dev"), "it": lambda: data.merlin("train")}


def shipped_settings(language):
    return Settings(language, layers=SCORE_LAYERS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+", choices=list(TRAINING))
    for language in parser.parse_args().languages:
        essays, settings = TRAINING[language](), shipped_settings(language)
        folder = shipped_folder("models") / f"essay-order-{language}"
        folder.mkdir(exist_ok=True)
        fit_head(essays, data.frozen_blocks(essays, settings)).save(folder)
        describe(folder, settings, essays)
        print(f"{folder}: {len(essays)} essays, {sum(file.stat().st_size for file in folder.iterdir()):,} bytes")


if __name__ == "__main__":
    main()
