import numpy as np
import pytest


def test_the_analysis_and_newcomers_need_no_worker(api, trained):
    api.stop_worker()
    trained.answer(range(10, 30), range(60))
    analysis = api.get(f"{trained.path}/embeddings")
    assert analysis["irt_correlation"] > 0.9
    shares = [component["explained_variance"] for component in analysis["components"]]
    assert shares == sorted(shares, reverse=True)
    assert shares[0] > 0.7
    assert all(part["highest"][0]["loading"] >= part["lowest"][0]["loading"] for part in analysis["components"])
    scores = trained.scores()
    assert np.corrcoef([scores[f"s{number}"] for number in range(30)], trained.world.ability)[0, 1] > 0.93


def test_a_planted_second_trait_shows_in_the_second_component(api, bank):
    """Half of the learners know the words in -u better than those in -a, and half the reverse."""
    random, ability = np.random.default_rng(0), bank.world.ability
    taste = np.array([2, 0, -2] * 30)
    logits = 1.5 * ability[:, None] + np.array([1, -1] * 15)[:, None] * taste
    bank.record((f"s{n}", f"i{item}", logit > random.logistic()) for (n, item), logit in np.ndenumerate(logits))
    bank.train(epochs=20)
    second = api.get(f"{bank.path}/embeddings")["components"][1]
    endings = [{entry["word"][-1] for entry in second[side]} for side in ("highest", "lowest")]
    assert endings in ([{"a"}, {"u"}], [{"u"}, {"a"}])


def test_a_teacher_sees_only_their_own_learners(api, trained):
    teacher = api.as_role("teacher", teacher="ines")
    api.post("/v1/classes", {"id": "3b", "name": "3B", "teacher": "ines"})
    api.post("/v1/classes/3b/learners", {"learners": ["s1", "s2"]})
    assert trained.scores(teacher) == pytest.approx({name: trained.scores()[name] for name in ("s1", "s2")}, abs=1e-3)
    trained.ask(["s1"], api=teacher)
    trained.ask(["s1", "s3"], api=teacher, expect=404)


def test_only_this_banks_knowledge_models_are_analysed(api, bank):
    assert "knowledge` job" in api.get(f"{bank.path}/embeddings", 404)["detail"]
    bank.answer(range(10), range(60))
    calibration, knowledge = api.train("calibration", "words")["version"], bank.train()["version"]
    api.get(f"{bank.path}/embeddings", 404, version=calibration)
    assert api.get(f"{bank.path}/embeddings", version=knowledge)["version"] == knowledge
