"""The sense analyses on simulated learners, with a planted effect and with none."""

import numpy as np

from benchmarks.common import print_table
from lexigauge.psychometrics.senses import (
    PAPER_HELD_OUT_SHARE,
    compare_methods,
    contrast_senses,
    hold_out_block,
    irt_predictions,
)
from tests.senses.simulated import simulate_study

STUDIES = 200


def findings(planted, seed):
    study = simulate_study(planted=planted, seed=seed)
    responses = study.responses
    contrast = contrast_senses(responses, study.pairs)
    held_out = hold_out_block(responses, study.pairs, PAPER_HELD_OUT_SHARE, seed)
    scores, (own,) = compare_methods(responses, held_out, irt_predictions(responses, study.pairs, held_out))
    tests = (contrast.difficulty, contrast.discrimination, own.accuracy)
    return [*(test.p_value < 0.05 for test in tests), *(score.accuracy for score in scores)]


def main():
    names = [f"{name}: p < 0.05" for name in ("difficulty", "discrimination", "own against typical parameters")]
    names += [f"accuracy of {method}" for method in ("base_rate", "irt_typical", "irt_atypical")]
    columns = []
    for planted in (True, False):
        results = np.array([findings(planted, seed) for seed in range(STUDIES)])
        margins = 1.96 * results.std(axis=0) / np.sqrt(STUDIES)
        columns.append([f"{mean:.3f} ± {margin:.3f}" for mean, margin in zip(results.mean(0), margins, strict=True)])
    print_table([f"Mean of {STUDIES} studies", "Planted effect", "None"], zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
