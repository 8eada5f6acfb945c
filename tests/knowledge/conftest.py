import pytest

from tests.support.simulated_words import WordBank, simulate_words
from tests.support.tiny_models import save_tiny_encoder

WORLD = simulate_words(learners=30, words=90)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"), WORLD.sentences(), num_hidden_layers=2)


@pytest.fixture
def bank(api, encoder):
    """Ninety items and no answers, in a language that has no frequency list."""
    return WordBank(api, WORLD, encoder).create()


@pytest.fixture
def trained(bank):
    """A class of ten has answered the first sixty items."""
    bank.answer(range(10), range(60))
    bank.train()
    return bank
