"""Banks whose ranks or options are few or come late. The learners guess, and their sizes must not count that."""

import numpy as np
import pytest
from scipy.special import expit

from lexigauge.psychometrics.ranks import DISCRIMINATION, difficulty_from_rank

BANK = "/v1/banks/late"
BEGINNER, BEGINNERS = -1.4, 40
TRUE_SIZE = expit(DISCRIMINATION * (BEGINNER - difficulty_from_rank(np.arange(1, 20_001)))).sum()


def make_bank(api, items):
    api.post("/v1/banks", {"id": "late", "language": "en"})
    api.upload(f"{BANK}/items/import", "item\n" + "".join(f"i{n}\n" for n in range(items)))
    return np.geomspace(20_000, 200, items).round().astype(int)


def add_options(api, items):
    api.upload(f"{BANK}/items/import", "item,options,answer\n" + "".join(f"i{n},a|b|c|d,a\n" for n in range(items)))


def add_ranks(api, ranks, every=1):
    rows = [f"i{n},{rank}\n" for n, rank in enumerate(ranks)]
    api.upload(f"{BANK}/items/import", "item,rank\n" + "".join(rows[::every]))


def add_answers(api, ranks, others=400):
    random = np.random.default_rng(0)
    theta = np.append(np.full(BEGINNERS, BEGINNER), random.normal(0, 1, others))
    known = expit(DISCRIMINATION * (theta[:, None] - difficulty_from_rank(ranks)))
    right = random.random(known.shape) < 0.25 + 0.75 * known
    rows = "".join(f"s{who},i{item},{int(value)}\n" for (who, item), value in np.ndenumerate(right))
    api.upload(f"{BANK}/responses/import", f"learner,item,correct\n{rows}")
    api.post("/v1/classes", {"id": "beginners", "learners": [f"s{who}" for who in range(BEGINNERS)]})


def sizes(api):
    return [row["vocabulary_size"] for row in api.get(f"{BANK}/classes/beginners/report")["learners"]]


def assert_true_sizes(api):
    """Counting guesses more than doubles these sizes, and under half of the intervals then hold the truth."""
    found = sizes(api)
    assert np.median([size["estimate"] for size in found]) == pytest.approx(TRUE_SIZE, rel=0.5)
    assert np.mean([size["low"] <= TRUE_SIZE <= size["high"] for size in found]) >= 0.75


def test_a_bank_that_gets_ranks_after_its_calibration_gives_no_size_until_it_can_leave_guesses_out(api):
    ranks = make_bank(api, 40)
    add_options(api, 40)
    add_answers(api, ranks)
    api.train("calibration", "late")
    add_ranks(api, ranks)
    assert not any(sizes(api))
    api.train("calibration", "late")
    assert_true_sizes(api)


@pytest.mark.parametrize("model", [None, "2pl"])
def test_a_bank_with_a_quarter_of_its_items_ranked_gives_true_sizes_throughout(api, model):
    ranks = make_bank(api, 100)
    add_options(api, 100)
    add_ranks(api, ranks, every=4)
    add_answers(api, ranks)
    assert_true_sizes(api)
    api.train("calibration", "late", model=model)
    assert_true_sizes(api)


def test_a_ranked_bank_that_gets_options_after_its_calibration_stops_counting_guesses_at_once(api):
    ranks = make_bank(api, 40)
    add_ranks(api, ranks)
    add_answers(api, ranks)
    api.train("calibration", "late")
    add_options(api, 40)
    assert_true_sizes(api)
    assert api.get(f"{BANK}/learners/s0/report")["provisional"]
    api.train("calibration", "late")
    assert_true_sizes(api)
