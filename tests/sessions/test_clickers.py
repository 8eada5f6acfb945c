import numpy as np
import pytest

from tests.support.simulated_answers import answer_table, random_items, wide_csv
from tests.support.taking import answer, report, start


@pytest.fixture
def difficulty(api):
    """A bank calibrated without guessing, whose steep items reach the default precision in a few answers."""
    random = np.random.default_rng(0)
    items = random_items(random, 150, spread=1.4).rescaled(0.7, 0)
    api.post("/v1/banks", {"id": "words", "language": "es"})
    api.upload("/v1/banks/words/responses/import", wide_csv(answer_table(random, random.normal(size=400), items)))
    api.train("calibration", "words")
    return {f"i{number}": value for number, value in enumerate(items.difficulty)}


def take(api, learner, is_right, **options):
    state, errors = start(api, learner, max_exposure=1, **options), []
    while item := state["item"]:
        state = answer(api, state, correct=bool(is_right(item["id"], len(errors))), duration_ms=5000)
        errors.append(state["ability"]["se"])
    return state, np.array(errors)


def test_only_a_default_test_goes_on_to_tell_a_clicker_from_a_weak_learner(api, difficulty):
    def clicks(_, turn):
        return turn % 3 == 1

    state, errors = take(api, "obeyed", clicks, target_se=0.3)
    assert (state["stop_reason"], (errors <= 0.3).sum()) == ("precision", 1)
    assert "chance_level" not in report(api, "obeyed")["doubts"]
    state, longer = take(api, "clicker", clicks)
    assert (state["stop_reason"], len(longer) > len(errors)) == ("precision", True)
    assert "chance_level" in report(api, "clicker")["doubts"]

    take(api, "weak", lambda item, _: difficulty[item] < -1.2)
    assert report(api, "weak")["doubts"] == []
    _, errors = take(api, "able", lambda item, _: difficulty[item] < 1)
    assert (errors <= 0.3).sum() == 1
