import numpy as np
import pytest
import torch

from lexigauge.kit.words import split_words
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.ml.word_states import WordReader
from tests.support.tiny_models import save_tiny_encoder

SHORT, LONG = "the cat sat", "a dog saw the cat " * 200


def targets_of(sentence):
    return [Target(word.text, sentence, word.start, word.end) for word in split_words(sentence, "en")]


@pytest.fixture
def reader(tmp_path):
    return WordReader(save_tiny_encoder(tmp_path, [SHORT, LONG]), lambda _: (1, 2), torch.device("cpu"))


def test_a_words_state_depends_on_its_sentence_but_not_on_its_batch(reader):
    cat = targets_of(SHORT)[1]
    together = reader.word_states([*targets_of(LONG), cat], remember=False)
    assert together[-1] == pytest.approx(reader.word_states([cat])[0], abs=0.05)
    assert np.abs(together[-1] - together[4]).max() > 0.2
    assert together.any(axis=1).all()


@pytest.mark.parametrize(("remember", "expected"), [(True, 1), (False, 2)])
def test_a_sentence_is_encoded_once_for_all_its_words(reader, remember, expected):
    words, passes = targets_of(SHORT), []
    reader._model.register_forward_hook(lambda *_: passes.append(1))
    together = reader.word_states(words, remember=remember)
    assert reader.word_states(words[1:2])[0] == pytest.approx(together[1])
    assert (len(passes), len(np.unique(together, axis=0))) == (expected, 3)


def test_a_word_that_has_no_tokens_gets_zeros(reader):
    assert not reader.word_states([Target(" ", " ", 0, 1)]).any()
