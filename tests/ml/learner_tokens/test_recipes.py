import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.lemmas import ranked_lemmas
from lexigauge.ml.learner_tokens import recipes, shared
from lexigauge.ml.learner_tokens.answers import Answers, Target, validation_rows
from lexigauge.ml.learner_tokens.paper import Classifier
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import Checkpoints
from tests.support.simulated_words import simulate_words
from tests.support.tiny_models import save_tiny_encoder

CPU = torch.device("cpu")
WORLD = simulate_words(words=90)
SEEN = WORLD.answers()[WORLD.answers().target < 60]
NO_LIST = "eu"


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"), WORLD.sentences(), num_hidden_layers=2)


@pytest.fixture(scope="module", params=["shared", "paper"])
def fitted(request, encoder):
    options = {"learning_rate": 3e-3, "epochs": 10} if request.param == "paper" else {}
    return recipes.train(SEEN, Settings(NO_LIST, encoder, request.param, **options), CPU)


def test_it_predicts_unseen_words_and_beats_the_baselines(fitted):
    logits = fitted.network.logits(fitted.vectors, WORLD.targets[60:])
    assert correlation(logits.mean(axis=0), -WORLD.difficulty[60:]) > 0.6
    assert all(fitted.metrics["log_loss"] < scores["log_loss"] for scores in fitted.metrics["baselines"].values())


def test_the_first_component_is_ability(fitted):
    assert correlation(fitted.components.scores(fitted.vectors)[:, 0], WORLD.ability) > 0.85


def test_newcomers_are_folded_in(fitted):
    knows_up_to = np.array([[-3], [1], [3]])
    learner, target = np.indices((3, 60)).reshape(2, -1)
    answers = Answers.of(WORLD.targets, learner, target, (WORLD.difficulty[:60] < knows_up_to).ravel())
    vectors = fitted.network.space.fold_in(answers, fitted.terms)
    weak, middling, strong = expit(fitted.network.logits(vectors, WORLD.targets[60:])).mean(axis=1)
    assert weak < 0.35 < middling < strong


def test_those_who_are_folded_in_are_predicted_by_the_terms_that_placed_them(fitted):
    space, count = fitted.network.space, len(fitted.vectors)
    vectors = space.fold_in(SEEN, fitted.terms)
    known = expit(fitted.network.logits(np.vstack([vectors, fitted.vectors]), WORLD.targets))
    assert known[:count] == pytest.approx(expit(space.coordinates_of(vectors) @ fitted.terms.T), abs=0.02)
    assert abs(known[:count, :60].mean(axis=1) - WORLD.known[:, :60].mean(axis=1)).mean() < 0.08
    assert space.holds(fitted.vectors).any() == (fitted.network.settings.recipe == "shared")


def test_a_saved_network_predicts_the_same_and_holds_no_learner(fitted, tmp_path):
    fitted.network.save(tmp_path)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"[USR" not in stored
    assert not any(vector.tobytes() in stored for vector in fitted.vectors)
    loaded = recipes.load(tmp_path, CPU)
    shutil.rmtree(tmp_path)
    before, after = (expit(net.logits(fitted.vectors, WORLD.targets[:9])) for net in (fitted.network, loaded))
    assert after == pytest.approx(before, abs=0.03)
    assert fitted.probabilities([2, 5], [1, 8]) == pytest.approx(before[[2, 5], [1, 8]], abs=0.02)


def test_a_word_at_the_end_of_a_very_long_sentence_is_read(fitted):
    easy, hard = (Target.locate(word, "We saw the " * 300 + f"{word} today .") for word in ("bdg-a", "bdg-u"))
    logits = fitted.network.logits(fitted.vectors, [easy, hard]).mean(axis=0)
    assert logits[0] - logits[1] > 0.1


@pytest.mark.parametrize(
    ("recipe", "kind"), [(recipe, kind) for recipe in ("shared", "paper") for kind in ("roberta", "electra", "albert")]
)
def test_other_kinds_of_encoder(recipe, kind, tmp_path):
    sizes = {} if kind == "roberta" else {"embedding_size": 16}
    name = save_tiny_encoder(tmp_path / "encoder", WORLD.sentences(), kind, **sizes)
    fitted = recipes.train(SEEN[SEEN.target < 12], Settings(NO_LIST, name, recipe, epochs=1), CPU)
    fitted.network.save(tmp_path / "saved")
    long = Target.locate("today", "A " * 400 + "today")
    logits = recipes.load(tmp_path / "saved", CPU).logits(fitted.vectors, [WORLD.targets[0], long])
    assert logits == pytest.approx(fitted.network.logits(fitted.vectors, [WORLD.targets[0], long]), abs=0.05)


def test_a_model_that_is_no_encoder_is_refused(tmp_path):
    name = save_tiny_encoder(tmp_path, WORLD.sentences(), "t5", d_ff=32)
    with pytest.raises(InvalidInputError, match="not a text encoder"):
        recipes.train(SEEN, Settings(NO_LIST, name), CPU)


def test_the_paper_input_is_a_learner_token_and_a_marked_word(encoder):
    classifier = Classifier(encoder, CPU)
    learner = classifier.add_learners(3)[2]
    [text] = classifier.marked([Target.locate("the", "the saw the today", 8)])
    tokens = classifier.tokenizer.convert_ids_to_tokens([int(learner), *text])
    assert tokens == ["[USR3]", "the", "saw", "[TGT]", "the", "[/TGT]", "today"]
    [text] = classifier.marked([Target.locate("saw", "[USR1] [TGT] saw")])
    assert sum(token >= classifier.first_added for token in text) == 2


def test_training_is_seeded_and_resumes_after_a_kill(encoder, tmp_path):
    def die(share, stage):
        if "epoch 2" in stage:
            raise KeyboardInterrupt

    settings, checkpoints = Settings(NO_LIST, encoder, epochs=3), Checkpoints(tmp_path, every_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        recipes.train(SEEN, settings, CPU, die, checkpoints)
    resumed = recipes.train(SEEN, settings, CPU, checkpoints=checkpoints)
    assert resumed.metrics["resumed_from_step"] == 16
    assert (resumed.vectors == recipes.train(SEEN, settings, CPU).vectors).all()


def test_guesses_are_not_taken_for_knowledge(encoder):
    lucky = np.random.default_rng(0).random(len(SEEN)) < 0.4
    answers = Answers.of(WORLD.targets, SEEN.learner, SEEN.target, np.maximum(SEEN.correct, lucky), guessing=0.4)
    fitted = recipes.train(answers, Settings(NO_LIST, encoder), CPU)
    assert fitted.probabilities(SEEN.learner, SEEN.target).mean() == pytest.approx(SEEN.correct.mean(), abs=0.06)


def test_learners_beyond_the_sample_are_folded_in(encoder, monkeypatch):
    monkeypatch.setattr(shared, "_MOST_LEARNERS", 6)
    fitted = recipes.train(SEEN, Settings(NO_LIST, encoder), CPU)
    assert correlation(fitted.components.scores(fitted.vectors)[:, 0], WORLD.ability) > 0.85


def test_validation_holds_out_whole_sentences():
    targets = [Target.locate(word, f"one two {number}") for number in range(30) for word in ("one", "two")]
    answers = Answers.of(targets, np.zeros(60), np.arange(60), 1)
    held_out = validation_rows(answers, seed=0).reshape(30, 2)
    assert held_out.sum(axis=0).tolist() == [3, 3]
    assert (held_out[:, 0] == held_out[:, 1]).all()


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (SEEN[SEEN.learner < 3], "3 learners"),
        (SEEN[SEEN.target < 9], "9 items"),
        (replace(SEEN, correct=np.ones(len(SEEN))), "same outcome"),
    ],
)
def test_too_little_data_is_refused(answers, cause):
    with pytest.raises(InvalidInputError, match=cause):
        recipes.train(answers, Settings(NO_LIST, "never loaded"), CPU)


@pytest.mark.parametrize("seed", range(3))
def test_a_short_test_of_rare_words_leaves_the_commonest_known(seed, encoder):
    words = [
        "almuerzo",
        "barcaza",
        "cohecho",
        "directivo",
        "flota",
        "indulto",
        "laudo",
        "peritos",
        "remesas",
        "sensatez",
        "trama",
        "vertedero",
    ]
    learner, target = np.indices((10, 12)).reshape(2, -1)
    random = np.random.default_rng(seed)
    correct = learner / 3 - 1.5 + random.normal(0, 2, 12)[target] > random.logistic(size=120)
    answers = Answers.of([Target.locate(word, None) for word in words], learner, target, correct)
    fitted = recipes.train(answers, Settings("es", encoder), CPU)
    assert expit(fitted.network.logits(fitted.vectors, [Target.locate(w, None) for w in ("de", "el")])).min() > 0.8


def test_adaptive_answers_do_not_make_all_learners_look_alike(encoder):
    """Everyone is asked at their own level, and gets about half right."""
    random = np.random.default_rng(0)
    ranks = np.geomspace(200, 20_000, 150).astype(int)
    targets = [Target.locate(ranked_lemmas("es")[rank], None) for rank in ranks]
    known = expit(1.7 * (np.linspace(-1.5, 1.5, 60)[:, None] - np.log(ranks / 4000)))
    learner = np.repeat(np.arange(60), 30)
    target = np.argsort(abs(known - 0.5) + random.exponential(0.2, known.shape))[:, :30].ravel()
    answers = Answers.of(targets, learner, target, random.random(1800) < known[learner, target])
    fitted = recipes.train(answers, Settings("es", encoder, rank_slope=1.7), CPU)
    assert abs(expit(fitted.network.logits(fitted.vectors, targets)) - known).mean() < 0.08
