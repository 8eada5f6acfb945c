"""The random draw behind the English bank: which lemmas of each band were taken, which skipped, and which come next.

python -m benchmarks.english_sample
"""

import csv
import hashlib
from importlib.resources import files

from lexigauge.kit.lemmas import ranked_lemmas

SEED = 0
BANDS = 20
BAND_SIZE = 1000


def bank_rows():
    with files("lexigauge.features.banks").joinpath("english.csv").open(encoding="utf-8", newline="") as file:
        return [row | {name: row[name].split("|") for name in ("options", "tags")} for row in csv.DictReader(file)]


def band_of(row):
    return (int(row["rank"]) - 1) // BAND_SIZE


def draw(band):
    """The band's lemmas in random order. A hash decides it, so that a change to one lemma moves no other."""
    lemmas = ranked_lemmas("en")[band * BAND_SIZE : (band + 1) * BAND_SIZE]
    return sorted(lemmas, key=lambda lemma: hashlib.sha256(f"{SEED}:{lemma}".encode()).digest())


def main():
    sampled = {row["word"] for row in bank_rows() if "sampled" in row["tags"]}
    for band in range(BANDS):
        lemmas = draw(band)
        drawn = 1 + max(place for place, lemma in enumerate(lemmas) if lemma in sampled)
        taken = [lemma for lemma in lemmas[:drawn] if lemma in sampled]
        print(f"Ranks {band * BAND_SIZE + 1:,} to {(band + 1) * BAND_SIZE:,}: {len(taken)} of {drawn} drawn")
        print("  taken:", *taken)
        print("  skipped:", *(lemma for lemma in lemmas[:drawn] if lemma not in sampled))
        print("  next:", *lemmas[drawn : drawn + 10])


if __name__ == "__main__":
    main()
