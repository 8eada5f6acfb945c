import pytest

from tests.essays import writers
from tests.support.tiny_models import save_tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    texts = [" ".join([*writers.PLAIN, *writers.ADVANCED, "."])]
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"), texts, num_hidden_layers=1)


@pytest.fixture
def trained(api, encoder):
    """The service with a `score` model of Portuguese."""
    writers.upload(api, writers.dated_essays(12))
    api.train("essay_order", encoder=encoder)
    return api
