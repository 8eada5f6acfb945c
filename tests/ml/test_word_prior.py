import csv
from importlib.resources import files

import numpy as np
import pytest
import torch

from lexigauge.kit.words import split_words
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.ml.word_prior.data import read_complex
from lexigauge.ml.word_prior.fitting import Ratings, fit_prior
from lexigauge.ml.word_prior.inputs import LAYERS, Inputs, read_inputs
from lexigauge.ml.word_prior.prior import WordPrior
from lexigauge.ml.word_prior.weights import PriorWeights
from lexigauge.psychometrics.ranks import RankCurve, difficulty_from_rank

CPU = torch.device("cpu")


def targets_of(sentence):
    return [Target(word.text, sentence, word.start, word.end) for word in split_words(sentence, "en")]


def test_fitting_finds_a_planted_word_effect_and_sense_effect(tmp_path):
    random = np.random.default_rng(0)
    words, width = 1500, 4 * len(LAYERS)
    form = np.repeat(np.arange(words), 3)
    surface, alone = (random.normal(size=(words, size)).astype(np.float32) for size in (3, width))
    movement = random.normal(size=(len(form), width)).astype(np.float32)
    inputs = Inputs(np.full(words, 5000.0), surface, alone, form, alone[form] + movement)
    ratings = Ratings(surface[form, 0] + movement[:, 1], form % 2 == 0, form.astype(str))
    train, test = np.flatnonzero(form < 1200), np.flatnonzero(form >= 1200)

    fit_prior(inputs.select(train), ratings.select(train), (surface, alone)).save(tmp_path / "weights")
    weights, unseen = PriorWeights.load(tmp_path / "weights"), inputs.select(test)
    assert np.corrcoef(weights.sense_shifts(unseen), movement[test, 1])[0, 1] > 0.9
    assert np.corrcoef(weights.word_scores(unseen.surface, unseen.alone), surface[1200:, 0])[0, 1] > 0.9


@pytest.mark.pretrained
class TestShippedPrior:
    @pytest.fixture(scope="class")
    @staticmethod
    def prior():
        return WordPrior.load(CPU)

    def test_it_predicts_rated_complexity(self, prior, datasets):
        words = read_complex(datasets / "vocabulary/complex/lcp_single_test.tsv")
        scores = prior.weights.scores(read_inputs(prior.reader, words))
        assert np.corrcoef(scores, [word.rating for word in words])[0, 1] > 0.73

    def test_an_unusual_sense_is_harder(self, prior):
        sentences = ["Put it on the table.", "They voted to table the motion."]
        usual, unusual = prior.difficulty([Target.locate("table", sentence) for sentence in sentences])
        assert unusual > usual + 1

    def test_a_rare_form_of_a_common_lemma_is_not_held_to_its_rank(self, prior):
        old, elder = prior.difficulty([Target.locate(word, None) for word in ("old", "elder")])
        assert elder > old + 1

    def test_a_learner_of_thousands_of_lemmas_knows_common_words(self, prior):
        difficulty = prior.difficulty(targets_of("He would not do it if they had told him about those things."))
        assert RankCurve().probability_known(0.0, np.exp(difficulty - difficulty_from_rank(1))).min() > 0.98

    def test_predictions_add_up_to_the_vocabulary_size(self, prior):
        bank = (files("lexigauge.features.banks") / "english.csv").read_text(encoding="utf-8").splitlines()
        items = [item for item in csv.DictReader(bank) if item["sense"] == "typical" and "sampled" in item["tags"]]
        difficulty = prior.difficulty([Target.locate(item["word"], item["sentence"]) for item in items])
        predicted, ranks = np.exp(difficulty - difficulty_from_rank(1)), [int(item["rank"]) for item in items]
        sums = [RankCurve().probability_known([-0.5, 0.5, 1.5], values).sum(axis=1) for values in (predicted, ranks)]
        assert sums[0] == pytest.approx(sums[1], rel=0.1)
