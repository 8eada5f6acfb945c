from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from lexigauge.features.jobs.runner import run_next_job
from lexigauge.features.knowledge import tasks
from lexigauge.kit.lemmas import ranked_lemmas
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.memory import WordMemory
from lexigauge.psychometrics.ranks import ATYPICAL_SHIFT, RankCurve, difficulty_from_rank


def version_of(api, job):
    return api.get(f"/v1/models/{job['version']}")


def test_a_version_has_its_metrics_beside_the_baselines(api, trained):
    metrics = api.get("/v1/models/1")["metrics"]
    assert (metrics["learners"], metrics["answers"], metrics["validation_sentences"]) == (10, 600, 6)
    assert set(metrics["baselines"]) == {"ability", "ability_frequency_length"}
    assert metrics["auc"] > metrics["baselines"]["ability"]["auc"]


def test_too_little_data_is_refused_before_it_is_queued(api, bank):
    job = {"kind": "knowledge", "bank": "words"}
    assert "0 answers from 0 learners" in api.post("/v1/jobs", job, 422)["detail"]
    bank.answer(range(3), range(60))
    bank.record((f"other{learner}", f"wordless{item}", item % 2) for learner in range(10) for item in range(20))
    assert "180 answers from 3 learners to 60 items" in api.post("/v1/jobs", job, 422)["detail"]


def test_an_encoder_that_cannot_be_loaded_fails_the_job_clearly(bank, tmp_path):
    bank.answer(range(10), range(20))
    assert "cannot be loaded" in bank.train("failed", encoder=str(tmp_path))["error"]


def test_a_clearly_worse_version_is_stored_but_not_made_active(api, bank, monkeypatch):
    bank.answer(range(30), range(90))
    bank.train()
    assert "neither" in version_of(api, bank.train(seed=1))["decision"]

    def train_badly(*arguments):
        fitted = real(*arguments)
        blind = replace(fitted.network, weights=0 * fitted.network.weights, memory=WordMemory())
        return replace(fitted, network=blind)

    real = recipes.train
    monkeypatch.setattr(recipes, "train", train_badly)
    assert "clearly worse" in version_of(api, bank.train())["decision"]
    assert bank.ask(["s0"])["version"] == 2


def test_a_first_version_that_beats_the_prior_says_so(api, bank):
    bank.answer(range(10), range(90))
    assert "Made active: it is clearly better" in version_of(api, bank.train())["decision"]


def test_a_first_version_that_is_clearly_worse_than_the_prior_gives_only_embedding_ability(api, bank, monkeypatch):
    def train_badly(*arguments):
        fitted = real(*arguments)
        return replace(fitted, validation_logits=-fitted.validation_logits)

    def embedding_ability():
        return api.get(f"{bank.path}/learners/s0/report")["embedding_ability"]

    real = recipes.train
    bank.answer(range(10), range(90))
    monkeypatch.setattr(recipes, "train", train_badly)
    assert "Not made active: it is clearly worse" in version_of(api, bank.train())["decision"]
    assert bank.ask(["s0"])["source"] == "prior"
    assert embedding_ability()["score"] == bank.scores()["s0"]

    monkeypatch.setattr(recipes, "train", real)
    bank.train()
    api.post("/v1/models/rollback", {"kind": "knowledge", "scope": "words"})
    assert embedding_ability() is None


def test_the_prior_is_judged_without_the_held_out_answers(api, bank):
    """Calibrated, the held-out items' own curves would beat any model that reads only their text."""
    random = np.random.default_rng(0)
    logits = bank.world.ability[:, None] + random.choice([-3, 3], 90)
    bank.record((f"s{n}", f"i{item}", logit > random.logistic()) for (n, item), logit in np.ndenumerate(logits))
    api.train("calibration", "words")
    assert version_of(api, bank.train())["active"]


def test_a_killed_job_resumes_although_answers_came_and_a_learner_left(api, bank, monkeypatch):
    def checkpoints_then_death(folder, save):
        def save_and_die():
            save()
            raise KeyboardInterrupt

        return real(folder, save_and_die, every_seconds=0)

    real = tasks.Checkpoints
    bank.answer(range(10), range(60))
    job = api.post("/v1/jobs", {"kind": "knowledge", "bank": "words", "options": {"encoder": bank.encoder}})
    monkeypatch.setattr(tasks, "Checkpoints", checkpoints_then_death)
    with pytest.raises(KeyboardInterrupt):
        run_next_job(api.context, "gpu")
    monkeypatch.setattr(tasks, "Checkpoints", real)
    bank.answer([10], range(60))
    api.delete("/v1/learners/s0")
    assert version_of(api, api.finish_job(job["id"]))["metrics"]["resumed_from_step"] == 1
    assert set(bank.scores()) == {f"s{number}" for number in range(1, 11)}


def test_multiple_choice_items_without_sentences(api, bank):
    """Guessers and abstainers who know the same words get about the same predictions, of knowing."""
    random, world = np.random.default_rng(0), bank.world
    api.post("/v1/banks", {"id": "choice", "language": "eu"})
    items = [f"i{n},{target.word},a|b|c,a" for n, target in enumerate(world.targets)]
    api.upload("/v1/banks/choice/items/import", "\n".join(["item,word,options,answer", *items]))
    lines = ["learner,item,chosen"]
    for (learner, item), knows in np.ndenumerate(world.known[:12]):
        lines.append(f"guesses{learner},i{item},{'a' if knows else random.choice(list('abc'))}")
        lines.append(f"abstains{learner},i{item},{'a' if knows else 'I don’t know'}")
    api.upload("/v1/banks/choice/responses/import", "\n".join(lines))
    api.train("knowledge", "choice", encoder=bank.encoder)
    for habit in ("guesses", "abstains"):
        body = {"learners": [f"{habit}{n}" for n in range(12)], "targets": [{"word": t.word} for t in world.targets]}
        known = api.post("/v1/banks/choice/predictions", body)["probabilities"]
        assert np.mean(known) == pytest.approx(world.known[:12].mean(), abs=0.04)


def test_rare_senses_in_a_ranked_bank_do_not_make_common_words_look_hard(api, encoder):
    random, lemmas = np.random.default_rng(0), ranked_lemmas("es")
    ranks = np.r_[np.geomspace(300, 20_000, 120), np.geomspace(300, 2_000, 60)].astype(int)
    atypical = np.arange(len(ranks)) >= 120
    senses = np.where(atypical, "atypical", "typical")
    items = [f"i{n},{lemmas[rank]},{lemmas[rank]} {n},{rank + 1},{senses[n]}" for n, rank in enumerate(ranks)]
    ability = np.linspace(-1.5, 1.5, 30)
    known = expit(RankCurve().slope * (ability[:, None] - difficulty_from_rank(ranks) - ATYPICAL_SHIFT * atypical))
    asked = np.argsort(abs(known - 0.5) + random.exponential(0.2, known.shape))[:, :40]
    lines = [f"s{n},i{item},{random.random() < known[n, item]:d}" for n in range(30) for item in asked[n]]
    api.post("/v1/banks", {"id": "ranked", "language": "es"})
    api.upload("/v1/banks/ranked/items/import", "\n".join(["item,word,sentence,rank,sense", *items]))
    api.upload("/v1/banks/ranked/responses/import", "\n".join(["learner,item,correct", *lines]))
    api.train("knowledge", "ranked", encoder=encoder)

    def share_known(targets):
        body = {"learners": [f"s{n}" for n in range(30)], "targets": targets}
        return np.mean(api.post("/v1/banks/ranked/predictions", body)["probabilities"])

    common = np.arange(300, 1200, 7)
    expected = RankCurve().probability_known(ability, common).mean()
    assert share_known([{"word": lemmas[rank]} for rank in common]) == pytest.approx(expected, abs=0.04)
    rare_senses = [{"word": lemmas[ranks[n]], "sentence": f"{lemmas[ranks[n]]} {n}"} for n in np.flatnonzero(atypical)]
    assert share_known(rare_senses) == pytest.approx(known[:, atypical].mean(), abs=0.06)
