"""Rebuilds the shipped calibration from the project's own passages: python -m benchmarks.korean_calibration"""

from benchmarks.korean_data import CachedNli
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.corpus import shipped_files, shipped_passages
from lexigauge.ml.passages.judge import labelled_claims, support


def main():
    claims, truth = labelled_claims(shipped_passages())
    calibration = Calibration.fit(support(CachedNli(), claims), truth)
    calibration.save(shipped_files())
    print(f"{calibration} from {len(claims)} statements")


if __name__ == "__main__":
    main()
