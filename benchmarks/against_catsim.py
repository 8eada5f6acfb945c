"""Item selection and whole simulations beside catsim, on one thread and the same 3PL banks."""

import argparse
import time

import numpy as np
from catsim.estimation import NumericalSearchEstimator
from catsim.initialization import FixedPointInitializer
from catsim.item_bank import ItemBank
from catsim.selection import MaxInfoSelector
from catsim.simulation import Simulator
from catsim.stopping import TestLengthStopper
from threadpoolctl import threadpool_limits

from benchmarks.adaptive_tests import random_pool, run_learners
from benchmarks.common import best_seconds, print_table
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.exposure import Exposure
from lexigauge.psychometrics.stopping import StoppingRule

LENGTH = 20


def catsim_bank(pool):
    items = pool.model.items
    return ItemBank(np.column_stack([items.discrimination, items.difficulty, items.guessing, np.ones(len(items))]))


def time_selection(learners=200):
    """Halfway through a test. Our side is a whole step: it also estimates, checks for a stop and controls exposure."""
    pool = random_pool(10_000, 0.25)
    _, halfway = run_learners(AdaptiveTest(pool, StoppingRule(LENGTH // 2)), learners)
    posteriors = halfway.answers.log_likelihood(pool.model) + pool.model.log_prior
    test, answered, random = AdaptiveTest(pool, StoppingRule(LENGTH)), np.array([LENGTH // 2]), np.random.default_rng(0)
    bank, selector = catsim_bank(pool), MaxInfoSelector()

    def ours():
        exposure = Exposure.of(halfway.shown, learners, 0, 10_000)
        for posterior, shown in zip(posteriors, halfway.shown, strict=True):
            test.step(posterior[None], shown[None], answered, exposure, random)

    def theirs():
        for theta, shown in zip(halfway.theta.tolist(), halfway.shown.tolist(), strict=True):
            selector.select(item_bank=bank, administered_items=shown, est_theta=theta)

    return best_seconds(ours) / learners, best_seconds(theirs) / learners


def time_simulation(learners):
    pool = random_pool(1000, 0.25)
    started = time.process_time()
    theta, result = run_learners(AdaptiveTest(pool, StoppingRule(LENGTH)), learners)
    ours = time.process_time() - started
    simulator = Simulator(catsim_bank(pool), theta)
    parts = FixedPointInitializer(0), MaxInfoSelector(), NumericalSearchEstimator(), TestLengthStopper(max_items=LENGTH)
    started = time.process_time()
    simulator.simulate(*parts)
    theirs = time.process_time() - started
    print(f"RMS error: ours {np.sqrt(np.mean((result.theta - theta) ** 2)):.3f}, catsim {simulator.rmse:.3f}")
    return ours, theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=10_000)
    learners = parser.parse_args().learners
    with threadpool_limits(1):
        timings = {
            "Next of 10,000 items": time_selection(),
            f"{learners:,} learners, {LENGTH} of 1,000 items": time_simulation(learners),
        }
    rows = [[job, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.0f}x"] for job, (ours, theirs) in timings.items()]
    print_table(["Job", "Lexigauge, s", "catsim, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
