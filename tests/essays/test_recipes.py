from dataclasses import replace

import numpy as np
import pytest
import torch

from lexigauge.ml.essay_order import corpus, recipes
from lexigauge.ml.essay_order.backbone import Backbone
from lexigauge.ml.essay_order.corpus import Essay, Pairs
from lexigauge.ml.essay_order.description import describe
from lexigauge.ml.essay_order.ordering import hits
from lexigauge.ml.essay_order.pair_network import sequential_attention
from lexigauge.ml.essay_order.score_training import better_of, frozen_and_tuned
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.training import Checkpoints
from tests.essays import writers

CPU = torch.device("cpu")
BOTH_WAYS = Pairs.of([(0, 1), (1, 0), (0, 0)], "time")
TRAINING, UNSEEN = writers.dated_essays(20), writers.dated_essays(8, seed=1)


def checked_margins(model, settings, folder):
    """On unseen writers, having checked that they are right and that the saved model gives them too."""
    model.save(folder)
    describe(folder, settings, TRAINING)
    texts, pairs = [essay.text for essay in UNSEEN], corpus.time_pairs(UNSEEN)
    margins = model.margins(texts, pairs)
    assert hits(margins).mean() > 0.85
    assert recipes.load(folder, CPU).margins(texts, pairs) == pytest.approx(margins, abs=0.02)
    assert not any(b"entretanto" in file.read_bytes() for file in folder.iterdir())
    return margins


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "siam", "epochs": 8, "learning_rate": 3e-3},
    ],
    ids=["frozen", "siam"],
)
def test_a_recipe_learns_growth_and_survives_saving(options, encoder, tmp_path):
    settings = Settings("pt", encoder=encoder, **options)
    checked_margins(recipes.train(TRAINING, settings, CPU), settings, tmp_path)


def test_a_tuned_encoder_is_used_only_if_it_beats_the_frozen_one(encoder, tmp_path):
    settings = Settings("pt", encoder=encoder, fine_tune=True, epochs=2, learning_rate=3e-3)
    frozen, tuned = frozen_and_tuned(TRAINING, settings, CPU)
    plain = recipes.train(TRAINING, replace(settings, fine_tune=False), CPU)
    expected = checked_margins(plain, plain.settings, tmp_path)

    def margins_if_tuning_gains(*gains):
        model = better_of(frozen, replace(tuned, losses=frozen.losses - gains))
        return checked_margins(model, settings, tmp_path)

    assert margins_if_tuning_gains(-0.1, -0.2, -0.1, -0.2) == pytest.approx(expected)
    assert margins_if_tuning_gains(0.3, -0.2, 0.3, -0.2) == pytest.approx(expected)
    assert margins_if_tuning_gains(0.1, 0.2, 0.1, 0.2) != pytest.approx(expected, abs=0.05)


def test_a_fused_ensemble_has_five_of_each_and_is_symmetric(encoder):
    settings = Settings("pt", "fusion", encoder, ensemble=True, epochs=1, batch_size=64)
    model = recipes.train(writers.dated_essays(5), settings, CPU)
    assert [network.attends for network in model.networks] == [False] * 5 + [True] * 5
    forward, backward, itself = model.margins(writers.early_and_late(), BOTH_WAYS)
    assert forward == pytest.approx(-backward)
    assert forward != itself == 0

    windows = model.networks[0].windows(range(500))
    assert {token for window in windows for token in window} == set(range(500))


def test_the_attention_is_the_papers_formula():
    states = torch.randn(1, 9, 4, generator=torch.Generator().manual_seed(0))
    a, b = states[0, 1:4], states[0, 5:7]
    found = sequential_attention(states, torch.tensor([[0, 1, 1, 1, 0, 2, 2, 0, 0]]))
    assert torch.allclose(found[0], ((b @ a.T / 2).softmax(-1) @ a).mean(0), atol=1e-6)


@torch.no_grad()
def test_the_end_of_a_long_essay_is_read(encoder):
    backbone = Backbone(encoder)
    one, other = backbone.tokens(["gato " * 1500 + ending * 50 for ending in ("casa ", "embora ")])
    assert len(one) > 10 * backbone.window
    assert not torch.allclose(backbone.read(one), backbone.read(other), atol=1e-3)


def test_the_name_of_a_special_token_in_an_essay_stays_text(encoder):
    backbone = Backbone(encoder)
    (tokens,) = backbone.tokens(["[SEP] [PAD]"])
    assert {backbone.tokenizer.sep_token_id, backbone.tokenizer.pad_token_id}.isdisjoint(tokens)


def test_a_topic_that_tends_to_come_later_is_not_learned_as_growth(encoder):
    topics = {"pets": " gato gato gato cachorro", "travel": " praia praia praia viagem"}
    random = np.random.default_rng(0)
    essays = []
    for essay in writers.dated_essays(40):
        prompt = "travel" if random.random() < essay.written.month / 10 else "pets"
        essays.append(
            replace(essay, prompt=prompt, text=writers.write(essay.written.month / 30, random) + topics[prompt])
        )

    def pull_of_topic(training):
        model = recipes.train(training, Settings("pt", encoder=encoder), CPU)
        return model.margins([writers.write(0, np.random.default_rng(1)) + end for end in topics.values()], BOTH_WAYS)[
            0
        ]

    assert abs(pull_of_topic(essays)) < pull_of_topic([replace(essay, prompt=None) for essay in essays]) / 3


def test_noise_does_not_make_a_model_sure(encoder):
    random = np.random.default_rng(0)
    essays = [replace(essay, text=writers.write(0.5, random)) for essay in writers.dated_essays(30)]
    model = recipes.train(essays, Settings("pt", encoder=encoder), CPU)
    assert model.scores([writers.write(0.5, random) for _ in range(20)]).std() < 0.3


def test_a_resumed_job_reads_no_essay_again(encoder, tmp_path):
    random = np.random.default_rng(0)
    essays = [Essay(writers.write(number % 2 * 0.8, random), level=number % 2) for number in range(20)]
    stages = []
    for _ in range(2):
        stages.append(set())
        checkpoints = Checkpoints(tmp_path, fingerprint="data")
        recipes.train(essays, Settings("pt", encoder=encoder), CPU, lambda _, stage: stages[-1].add(stage), checkpoints)
    assert stages[0] - stages[1] == {"reading essays"}
