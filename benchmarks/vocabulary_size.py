"""Vocabulary size of simulated learners, on a bank whose difficulties are known from frequency alone.

Each simulated world has 20,000 lemmas, whose true difficulties scatter around what their ranks predict, and a bank of
50 from each band. A learner's true size is the sum of their chances of knowing each lemma.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.adaptive_tests import percent, pool_of
from benchmarks.common import interval, print_table, with_interval
from lexigauge.psychometrics import ranks
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.simulation import model_responder, simulate
from lexigauge.psychometrics.sittings import Answers
from lexigauge.psychometrics.stopping import StoppingRule
from lexigauge.psychometrics.vocabulary_size import SizeModel

LEMMAS, BANDS, PER_BAND, ATYPICAL = 20_000, 20, 50, 150
BANK_SIZE = BANDS * PER_BAND + ATYPICAL


class World:
    def __init__(self, seed, steepness=1.0, scatter=ranks.SCATTER):
        self.random = random = np.random.default_rng(seed)
        predicted = ranks.difficulty_from_rank(np.arange(1, LEMMAS + 1))
        difficulty = steepness * predicted + random.normal(0, scatter, LEMMAS)
        self._thetas = np.linspace(-5, 5, 101)
        self._sizes = expit(ranks.DISCRIMINATION * (self._thetas[:, None] - difficulty)).sum(axis=1)
        sampled = np.concatenate([1000 * band + random.choice(1000, PER_BAND, replace=False) for band in range(BANDS)])
        # The bank also holds atypical senses of common words, which take their share of turns as they do in live tests.
        sampled = np.concatenate([sampled, sampled[:ATYPICAL]])
        atypical = np.arange(BANK_SIZE) >= BANDS * PER_BAND
        shift = atypical * ranks.ATYPICAL_SHIFT
        slopes, guessing = np.full(BANK_SIZE, ranks.DISCRIMINATION), np.full(BANK_SIZE, 0.25)
        self.truth = ItemParameters(slopes, difficulty[sampled] + shift * random.normal(1, 0.7, BANK_SIZE), guessing)
        flat = ranks.flattened(slopes, np.where(atypical, ranks.ATYPICAL_SCATTER, ranks.SCATTER))
        pool = pool_of(ItemParameters(flat, predicted[sampled] + shift, guessing), prior_sd=ranks.PRIOR_SD)
        self.pool = replace(pool, seeded=atypical, reserved=atypical)
        self.size_model = SizeModel(self.pool.model, ranks.RankCurve(), ~atypical)

    def learners(self, sizes, abstention):
        return model_responder(np.interp(sizes, self._sizes, self._thetas), self.truth, self.random, abstention)

    def adaptive(self, respond, learners, length):
        return simulate(AdaptiveTest(self.pool, StoppingRule(length)), learners, respond, self.random).answers

    def fixed(self, respond, learners):
        """Three items from each band, the same for everyone."""
        form = np.concatenate([PER_BAND * band + self.random.choice(PER_BAND, 3, False) for band in range(BANDS)])
        sitting, position = np.repeat(np.arange(learners), len(form)), np.tile(form, learners)
        return Answers(sitting, position, respond(sitting, position), learners)

    def score(self, answers):
        """Rows of estimate, low and high."""
        sizes = self.size_model.sizes(answers, self.pool.model.log_prior)
        return np.array([(size.estimate, size.low, size.high) for size in sizes]).T


def compare_designs(world, learners):
    """Each design's errors in lemmas, and whether each interval covers."""
    true = world.random.uniform(1000, 15_000, learners)
    respond = world.learners(true, abstention=world.random.random(learners))
    fixed = world.fixed(respond, learners)
    errors, covers = (
        {"60 fixed, count x multiplier": fixed.total(fixed.outcome == Outcome.RIGHT) * LEMMAS / 60 - true},
        {},
    )
    designs = {"60 fixed": fixed} | {f"{n} adaptive": world.adaptive(respond, learners, n) for n in (30, 40)}
    for name, answers in designs.items():
        estimate, low, high = world.score(answers)
        errors[name], covers[name] = estimate - true, (low <= true) & (true <= high)
    return errors, covers


def sizes_without_knowledge(world, learners, length=40):
    longest_is_key = world.random.random(BANK_SIZE) < 0.25
    responders = {
        'Always "I don\'t know"': lambda who, _: np.full(len(who), Outcome.DONT_KNOW),
        "Guessing at random": lambda who, _: (world.random.random(len(who)) < 0.25).astype(int),
        "Always the longest option": lambda _, items: longest_is_key[items].astype(int),
    }
    return {name: world.score(world.adaptive(respond, learners, length))[0] for name, respond in responders.items()}


def guessers_and_abstainers(world, size, learners):
    responders = [world.learners(np.full(learners, size), abstention) for abstention in (0.0, 1.0)]
    return [world.score(world.adaptive(respond, learners, 40))[0].mean() for respond in responders]


def _design_rows(name, worlds, learners, **truth):
    results = [compare_designs(World(seed, **truth), learners) for seed in range(worlds)]
    for design in results[0][0]:
        errors = np.concatenate([errors[design] for errors, _ in results])
        error = interval(lambda rows, e=errors: np.sqrt(np.mean(e[rows] ** 2)), np.repeat(range(worlds), learners))
        covers = [covers[design] for _, covers in results if design in covers]
        coverage = percent(np.concatenate(covers)) if covers else ""
        yield [name, design, with_interval(error, 0), f"{errors.mean():+.0f}", coverage]


def main():
    rows = [
        *_design_rows("as assumed", 16, 200),
        *_design_rows("a third flatter", 6, 200, steepness=2 / 3),
        *_design_rows("a third steeper", 6, 200, steepness=4 / 3),
    ]
    print_table(["True slope", "Test", "RMS error, lemmas", "Bias", "90% intervals that cover"], rows)
    blind = [sizes_without_knowledge(World(seed), 50) for seed in range(6)]
    pooled = {name: np.concatenate([sizes[name] for sizes in blind]) for name in blind[0]}
    rows = [[name, *np.percentile(sizes, [50, 95]).round().astype(int)] for name, sizes in pooled.items()]
    print_table(["Learner", "Median size", "95th percentile"], rows)
    rows = []
    for size in (1000, 3000, 8000, 15_000):
        means = np.array([guessers_and_abstainers(World(seed), size, 100) for seed in range(12)])
        gap = interval(lambda rows, m=means: 100 * (m[rows, 0].mean() / m[rows, 1].mean() - 1), range(len(means)))
        rows.append([size, *means.mean(axis=0).round().astype(int), with_interval(gap, 1)])
    print_table(["True size", "Mean size of guessers", "Mean size of abstainers", "Gap, %"], rows)


if __name__ == "__main__":
    main()
