"""Rebuilds the shipped calibration: python -m benchmarks.korean_calibration"""

from benchmarks.korean_data import CachedNli, calibration_sets
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.corpus import shipped_files
from lexigauge.ml.passages.judge import support


def main():
    claims, truth = calibration_sets()["both"]
    calibration = Calibration.fit(support(CachedNli(), claims), truth)
    calibration.save(shipped_files())
    print(f"{calibration} from {len(claims)} statements")


if __name__ == "__main__":
    main()
