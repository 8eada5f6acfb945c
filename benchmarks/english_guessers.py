"""What guessers score on the English bank, each using one cue and no knowledge of the word.

python -m benchmarks.english_guessers
"""

from collections import Counter

import numpy as np
import torch

from benchmarks.common import interval, print_table, with_interval
from benchmarks.english_sample import BANDS, band_of, bank_rows
from lexigauge.kit.frequency import zipf
from lexigauge.kit.words import locate_word
from lexigauge.ml.encoders import load_model, load_tokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@torch.inference_mode()
def embed(texts):
    tokenizer, model = load_tokenizer(ENCODER), load_model(ENCODER)
    distinct, vectors = sorted(set(texts), key=len), {}
    for start in range(0, len(distinct), 256):
        batch = distinct[start : start + 256]
        tokens = tokenizer(batch, padding=True, return_tensors="pt")
        summed = (model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        vectors |= zip(batch, torch.nn.functional.normalize(summed).numpy(), strict=True)
    return np.array([vectors[text] for text in texts])


def without_word(row):
    word = locate_word(row["word"], row["sentence"])
    return row["sentence"][: word.start] + "..." + row["sentence"][word.end :]


def preferences(rows):
    """For each guesser, how much they like each option of each item."""
    options = np.array([row["options"] for row in rows])
    lengths = np.strings.str_len(options)
    vectors = embed(options.ravel().tolist()).reshape(*options.shape, -1)
    likeness = np.einsum("iod,id->io", vectors, vectors.sum(1))
    return {
        "longest option": lengths,
        "shortest option": -lengths,
        "most unusual length": abs(lengths - lengths.mean(1, keepdims=True)),
        "most words": np.strings.count(options, " "),
        "first option in the file": -np.indices(options.shape)[1],
        "option with the rarest word": -np.vectorize(lambda text: min(zipf(w, "en") for w in text.split()))(options),
        "option seen least elsewhere in the bank": -np.vectorize(Counter(options.ravel()).get)(options),
        "closest in meaning to the other options": likeness,
        "furthest in meaning from the other options": -likeness,
        "closest in meaning to the sentence": np.einsum("iod,id->io", vectors, embed([*map(without_word, rows)])),
    }


def expected_scores(rows, liking):
    favourites = liking == liking.max(1, keepdims=True)
    keys = [row["options"].index(row["answer"]) for row in rows]
    return favourites[np.arange(len(rows)), keys] / favourites.sum(1)


def main():
    rows = bank_rows()
    atypical = np.array([row["sense"] == "atypical" for row in rows])
    bands = np.array([band_of(row) for row in rows])
    table = []
    for guesser, liking in preferences(rows).items():
        scores = expected_scores(rows, liking)
        by_band = [scores[(bands == band) & ~atypical].mean() for band in range(BANDS)]
        overall = interval(lambda chosen, scores=scores: scores[chosen].mean(), [row["word"] for row in rows], 300)
        spread = f"{min(by_band):.2f} to {max(by_band):.2f}"
        table.append([guesser, with_interval(overall), spread, f"{scores[atypical].mean():.2f}"])
    print_table(["Always chooses", "Whole bank", "Typical items, by band", "Atypical items"], table)


if __name__ == "__main__":
    main()
