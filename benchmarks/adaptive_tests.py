"""Adaptive tests on simulated learners: the cost of exposure control, interval coverage and doubtful sittings.

The tests run the same measurements on fewer learners.
"""

import numpy as np
from scipy.stats import binomtest

from benchmarks.common import interval, print_table, with_interval
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.person_fit import find_doubts
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import ScoringModel
from lexigauge.psychometrics.selection import ItemPool
from lexigauge.psychometrics.simulation import model_responder, simulate
from lexigauge.psychometrics.stopping import StoppingRule

TO_PRECISION = StoppingRule(max_items=100, target_se=0.3)
DEFAULT_RULE = StoppingRule(max_items=40, target_se=0.3, checks_clicking=True)
HONEST_PACE, CLICKING_PACE = (2, 10), (0.5, 4)
"""The range of simulated people's median seconds per answer."""


def pool_of(items, prior_sd=1.0, options=4):
    everything = np.ones(len(items), bool)
    model = ScoringModel(items, np.full(len(items), 1 / options), prior_sd=prior_sd)
    return ItemPool(model, selectable=everything, seeded=~everything, reserved=~everything)


def random_pool(size, guessing, seed=0):
    random = np.random.default_rng(seed)
    slopes, difficulties = random.lognormal(0.2, 0.3, size), random.normal(0, 1.2, size)
    return pool_of(ItemParameters(slopes, difficulties, np.full(size, guessing)))


def run_learners(test, learners, seed=1):
    random = np.random.default_rng(seed)
    theta = random.normal(size=learners)
    return theta, simulate(test, learners, model_responder(theta, test.pool.model.items, random), random)


def run_clickers(test, learners, seed=2):
    random = np.random.default_rng(seed)
    return simulate(test, learners, lambda who, _: (random.random(len(who)) < 0.25).astype(int), random)


def covered(theta, result):
    return np.abs(result.theta - theta) <= 1.96 * result.se


def doubted(model, result, pace=None):
    """From the answers alone, unless a `pace` adds response times."""
    answers, random = result.answers, np.random.default_rng(3)
    seconds = np.full(len(answers.outcome), np.nan)
    if pace:
        seconds = random.lognormal(random.uniform(*np.log(pace), answers.sittings)[answers.sitting], 0.5)
    doubts = find_doubts(model, answers, answers.log_likelihood(model), result.theta, seconds)
    return np.any(list(doubts.values()), axis=0)


def percent(hits):
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{100 * hits.mean():.1f}% [{100 * low:.1f}, {100 * high:.1f}]"


def main(learners=3000):
    exposure_rows, length_rows, trust_rows = [], [], []
    for name, guessing in (("2PL", 0.0), ("3PL", 0.25)):
        pool = random_pool(1000, guessing)
        _, plain = run_learners(AdaptiveTest(pool, TO_PRECISION, max_exposure=1), learners)
        theta, capped = run_learners(AdaptiveTest(pool, TO_PRECISION), learners)
        extra = interval(
            lambda rows, a=capped.lengths, b=plain.lengths: 100 * (a[rows].mean() / b[rows].mean() - 1), range(learners)
        )
        for control, result, cost in (("none", plain, ""), ("default", capped, with_interval(extra, 1))):
            rates = result.exposure_rates(1000)
            exposure_rows.append(
                [name, control, f"{result.lengths.mean():.1f}", cost, f"{rates.max():.1%}", sum(rates > 0)]
            )
        rules = {"default": DEFAULT_RULE, "error 0.3": TO_PRECISION, "40 items": StoppingRule(40)}
        for stopping, rule in rules.items():
            test = AdaptiveTest(pool, rule)
            theta, honest = run_learners(test, learners)
            clickers = run_clickers(test, 1000)
            cells = f"{honest.lengths.mean():.1f}", f"{honest.exposure_rates(1000).max():.1%}"
            length_rows.append([name, stopping, *cells, percent(covered(theta, honest))])
            cases = (clickers, None), (honest, None), (clickers, CLICKING_PACE), (honest, HONEST_PACE)
            trust_rows.append([name, stopping, *(percent(doubted(pool.model, *case)) for case in cases)])
    print_table(["Bank", "Exposure control", "Items", "More items, %", "Highest exposure", "Items used"], exposure_rows)
    print_table(["Bank", "Stopping", "Items", "Highest exposure", "95% intervals that cover"], length_rows)
    print_table(
        ["Bank", "Stopping", "Clickers found", "False alarms", "Found, timed", "False alarms, timed"], trust_rows
    )


if __name__ == "__main__":
    main()
