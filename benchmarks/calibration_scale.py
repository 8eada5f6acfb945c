"""Whether a bank's scale stays put and faulty items are found, with simulated learners.

The tests run the same measurements on fewer learners and seeds.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, ndtr, ndtri

from benchmarks.adaptive_tests import percent, pool_of
from benchmarks.common import interval, print_table, with_interval
from lexigauge.psychometrics.adaptive import AdaptiveTest
from lexigauge.psychometrics.calibration import CalibrationSettings, ResponseMatrix, calibrate
from lexigauge.psychometrics.calibration.dif import compare_groups
from lexigauge.psychometrics.calibration.em import Estimate
from lexigauge.psychometrics.scoring import ability_weights
from lexigauge.psychometrics.simulation import model_responder, simulate
from lexigauge.psychometrics.sittings import Answers
from lexigauge.psychometrics.stopping import StoppingRule
from tests.support.simulated_answers import random_items, rmse, sparse_answers


def joined(first, second):
    columns = [np.append(first.sitting, second.sitting + first.shape[0])]
    columns += [np.append(first.item, second.item), np.append(first.outcome, second.outcome)]
    return ResponseMatrix(*columns, range(first.shape[0] + second.shape[0]), first.item_ids)


def adaptive_answers(random, theta, truth, pool, length, abstention=0.0):
    respond = model_responder(theta, truth, random, abstention)
    taken = simulate(AdaptiveTest(pool, StoppingRule(length)), len(theta), respond, random).answers
    return ResponseMatrix(taken.sitting, taken.position, taken.outcome, range(len(theta)), range(len(truth)))


def abilities(answers, items):
    """As reports score them."""
    model = pool_of(items).model
    scored = Answers(answers.sitting, answers.item, answers.outcome.astype(np.int64), answers.shape[0])
    return model.estimate(ability_weights(scored.log_likelihood(model) + model.log_prior))[0]


def cohort_movement(seed, learners=1000, items=40):
    """How far earlier abilities move once a stronger cohort is added: linked, and refitted from scratch."""
    random = np.random.default_rng(seed)
    truth = random_items(random, items)
    earlier, later = (sparse_answers(random, random.normal(mean, 1, learners), truth, items) for mean in (0, 1))
    first, both = calibrate(earlier), joined(earlier, later)
    before = abilities(earlier, first.items)
    refits = calibrate(both, reference=first.reference), calibrate(both)
    return [np.abs(abilities(earlier, refit.items) - before).mean() for refit in refits]


def five_rounds(seed, items=200, learners=600):
    """A pilot, then rounds of adaptive tests on ever abler learners. Per calibration: item error, drift, stretch."""
    random = np.random.default_rng(seed)
    truth = random_items(random, items, spread=1.2)
    pilot_theta = random.normal(size=learners)
    answers = sparse_answers(random, (pilot_theta - pilot_theta.mean()) / pilot_theta.std(), truth, 25)
    pilot, result = answers, calibrate(answers)
    origin, rows = abilities(pilot, result.items), []
    for number in range(6):
        if number:
            theta = random.normal(0.15 * number, 1, learners)
            answers = joined(answers, adaptive_answers(random, theta, truth, pool_of(result.items), 25))
            result = calibrate(answers, reference=result.reference)
        now = abilities(pilot, result.items)
        errors = (
            rmse(result.items.difficulty, truth.difficulty),
            rmse(result.items.discrimination, truth.discrimination),
        )
        rows.append([*errors, abs(now.mean() - origin.mean()), abs(now.std() / origin.std() - 1)])
    return np.array(rows)


def adaptive_bias(seed, learners=2000):
    """From adaptive tests alone, with nothing known of the items. Both figures are 1 if there is no bias."""
    random = np.random.default_rng(seed)
    truth = random_items(random, 300, spread=1.2)
    answers = adaptive_answers(random, random.normal(size=learners), truth, pool_of(truth), 25)
    found, used = calibrate(answers).items, answers.item_answers >= 20
    steepness = np.polyfit(truth.difficulty[used], found.difficulty[used], 1)[0]
    return steepness, np.median(found.discrimination[used] / truth.discrimination[used])


def _planted(random, items, share=0.1):
    return random.permutation(items) < share * items


def _have(result, *codes):
    return np.array([any(flag.code in codes for flag in flags) for flags in result.flags])


def miskeyed(seed, learners=500, items=50, adaptive=False, model="2pl", lure=False):
    """Four options, of which the key names a distractor. Gives which items were planted, and which were flagged.

    With a `lure`, one distractor of every item draws 70% of those who do not know, and each other option 10%.
    """
    random = np.random.default_rng(seed)
    truth, theta = random_items(random, items, guessing=0.1 if lure else 0.25), random.normal(size=learners)
    planted, respond = _planted(random, items), model_responder(theta, truth, random)
    choices, distractors = np.zeros((learners, items), int), [1, 2] + [3] * (7 if lure else 1)

    def marked(who, asked):
        choices[who, asked] = np.where(respond(who, asked) == 1, 0, random.choice(distractors, len(who)))
        return (choices[who, asked] == planted[asked]).astype(int)

    if adaptive:
        taken = simulate(AdaptiveTest(pool_of(truth), StoppingRule(20)), learners, marked, random).answers
        sitting, item = taken.sitting, taken.position
    else:
        sitting, item = np.indices(choices.shape).reshape(2, -1)
        marked(sitting, item)
    choice = choices[sitting, item]
    answers = ResponseMatrix(sitting, item, (choice == planted[item]) * 1, range(learners), range(items), choice)
    result = calibrate(answers, CalibrationSettings(model))
    quarantined = np.array([any(flag.quarantine for flag in flags) for flags in result.flags])
    return planted, quarantined


def _shifted(random, truth, planted, logits):
    direction = random.choice([-1, 1, 1], len(truth))
    return replace(truth, difficulty=truth.difficulty + planted * direction * logits / truth.discrimination)


def drifting(seed, learners=600, items=50, logits=0.8):
    random = np.random.default_rng(seed)
    truth, planted = random_items(random, items), _planted(random, items)
    earlier = sparse_answers(random, random.normal(size=learners), truth, items)
    later = sparse_answers(random, random.normal(0.5, 1, learners), _shifted(random, truth, planted, logits), items)
    return planted, _have(calibrate(joined(earlier, later), reference=calibrate(earlier).reference), "drifted")


def biased(seed, learners=600, items=50, logits=0.8):
    random = np.random.default_rng(seed)
    truth, planted = random_items(random, items), _planted(random, items)
    others = sparse_answers(random, random.normal(size=learners), truth, items)
    focal = sparse_answers(random, random.normal(-0.5, 1, learners), _shifted(random, truth, planted, logits), items)
    answers = joined(others, focal)
    result = calibrate(answers)
    estimate = Estimate(result.items, result.scale.population)
    return planted, compare_groups(answers, np.repeat([0, 1], learners), estimate, np.zeros(items))[1].flagged


def best_power(logits=0.5, learners=600, level=0.05):
    """How often a shift would be found by a two-sided test that knew every ability and slope."""
    random = np.random.default_rng(0)
    items = random_items(random, 4000)

    def variance(mean, shift):
        right = expit(
            items.discrimination[:, None] * (random.normal(mean, 1, learners) - items.difficulty[:, None]) - shift
        )
        return 1 / (right * (1 - right)).sum(axis=1)

    shift = logits * random.choice([-1, 1, 1], (len(items), 1))
    return ndtr(logits / np.sqrt(variance(0, 0) + variance(0.5, shift)) + ndtri(level / 2)).mean()


def detection(find, seeds, **options):
    """Over several banks: whether each planted item was found, and whether each sound one was flagged."""
    planted, flagged = np.concatenate([find(seed, **options) for seed in range(seeds)], axis=1)
    return flagged[planted], flagged[~planted]


def _mean(values):
    return with_interval(interval(lambda rows: values[rows].mean(), range(len(values))))


def main(seeds=20):
    moves = np.array([cohort_movement(seed) for seed in range(seeds)])
    names = "Linked", "Refitted with no link"
    rows = [[name, _mean(values), f"{values.max():.3f}"] for name, values in zip(names, moves.T, strict=True)]
    print_table(["After a stronger cohort", "Mean absolute movement", "Worst seed"], rows)

    rounds = np.array([five_rounds(seed) for seed in range(5)])
    rows = [[number, *map(_mean, rounds[:, number].T)] for number in range(6)]
    print_table(["Round", "Difficulty RMSE", "Slope RMSE", "Drift of the origin", "Drift of the unit"], rows)

    slopes = np.array([adaptive_bias(seed) for seed in range(seeds)])
    print_table(["Estimated on true difficulty", "Estimated over true slope"], [list(map(_mean, slopes.T))])

    adaptive = {"learners": 1500, "adaptive": True, "model": "3pl"}
    slight = {"logits": 0.5, "seeds": 5 * seeds}
    faults = {
        "Wrong key, 500 learners": (miskeyed, {}),
        "Wrong key, 500 learners, Rasch": (miskeyed, {"model": "rasch"}),
        "Wrong key, 100 learners": (miskeyed, {"learners": 100}),
        "The same, with a lure in every item": (miskeyed, {"learners": 100, "lure": True}),
        "Wrong key, a class of 25": (miskeyed, {"learners": 25}),
        "Wrong key, 1,500 adaptive tests of 20, 3PL": (miskeyed, adaptive),
        "Drift of 0.8 logits, 600 + 600 learners": (drifting, {}),
        "Drift of 0.5 logits": (drifting, slight),
        "Bias of 0.8 logits, 600 + 600 learners": (biased, {}),
        "Bias of 0.5 logits": (biased, slight),
    }
    rows = [
        [name, *map(percent, detection(find, **{"seeds": seeds} | options))] for name, (find, options) in faults.items()
    ]
    print_table(["Planted in 5 of 50 items", "Found", "False alarms"], rows)
    print_table(
        ["False alarms", "Most found at 0.5 logits"], [[f"{a:.0%}", f"{best_power(level=a):.1%}"] for a in (0.02, 0.05)]
    )


if __name__ == "__main__":
    main()
