"""Vocabulary sizes of simulated learners as a ranked bank goes from its frequency-based start to calibrated."""

from dataclasses import replace

import numpy as np

from benchmarks.adaptive_tests import pool_of
from benchmarks.calibration_scale import adaptive_answers, joined
from benchmarks.common import print_table
from benchmarks.vocabulary_size import World
from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.calibration import CalibrationSettings, calibrate
from lexigauge.psychometrics.calibration.priors import Starts
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.calibration.uncertainty import difficulty_errors
from lexigauge.psychometrics.vocabulary_size import SizeModel
from tests.support.simulated_answers import rmse


def starts_of(world):
    typical, items = ~world.pool.reserved, world.pool.model.items
    spread = np.where(typical, ranks.SCATTER, ranks.ATYPICAL_SCATTER)
    return Starts(items.difficulty, spread, items.guessing, typical)


def adopt(world, starts, result):
    """Test and score with the calibration from now on, as the service does."""
    seen, typical = result.measured.answers >= ENOUGH_ANSWERS, starts.on_rank_line
    usual = np.median(result.items.discrimination[seen]) if seen.any() else ranks.DISCRIMINATION
    slope = np.where(seen, result.items.discrimination, usual)
    difficulty = np.where(seen, result.items.difficulty, starts.difficulty)
    doubt = np.where(seen, difficulty_errors(result.items, result.measured.covariance), starts.difficulty_sd)
    items = replace(result.items, discrimination=ranks.flattened(slope, doubt), difficulty=difficulty)
    model = pool_of(items, prior_sd=ranks.PRIOR_SD).model
    rank = ranks.MIDDLE_RANK * np.exp(starts.difficulty[typical]) - 1e-6
    curve = ranks.fit_rank_curve(rank, slope[typical], difficulty[typical], doubt[typical])
    world.pool = replace(world.pool, model=model, selectable=slope > 0)
    world.size_model = SizeModel(model, curve, typical)


def size_errors(world, learners):
    """Mean error, root mean square error and coverage of the 90% interval, on fresh learners."""
    true = world.random.uniform(1000, 15_000, learners)
    estimate, low, high = world.score(world.adaptive(world.learners(true, world.random.random(learners)), learners, 40))
    return (estimate - true).mean(), rmse(estimate, true), ((low <= true) & (true <= high)).mean()


def grow(seed, steepness, intakes=(25, 275, 2700), checked=400):
    """A row at the start and after each intake: sittings, item error on the rank scale, and `size_errors`."""
    world = World(seed, steepness)
    starts, answers, result, random = starts_of(world), None, None, world.random
    typical, true_difficulty = starts.on_rank_line, world.truth.difficulty / steepness
    rows = [[0, rmse(starts.difficulty[typical], true_difficulty[typical]), *size_errors(world, checked)]]
    for intake in intakes:
        theta = steepness * random.normal(0.2, 0.8, intake)
        new = adaptive_answers(random, theta, world.truth, world.pool, 40, random.random(intake))
        answers = joined(answers, new) if answers else new
        result = calibrate(answers, CalibrationSettings("3pl"), starts=starts, reference=result and result.reference)
        adopt(world, starts, result)
        error = rmse(world.pool.model.items.difficulty[typical], true_difficulty[typical])
        rows.append([answers.shape[0], error, *size_errors(world, checked)])
    return np.array(rows)


def main(seeds=3):
    rows = []
    for steepness in (1, 2 / 3, 4 / 3):
        for sittings, items, bias, error, covered in np.mean([grow(seed, steepness) for seed in range(seeds)], axis=0):
            rows.append(
                [
                    f"{steepness:.2f}",
                    f"{sittings:,.0f}",
                    f"{items:.2f}",
                    f"{bias:+.0f}",
                    f"{error:.0f}",
                    f"{covered:.0%}",
                ]
            )
    header = ["True slope on log rank", "Sittings", "Difficulty RMSE", "Size bias", "Size RMSE", "90% interval covers"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
