import pytest

from tests.support.korean import save_tiny_nli


@pytest.fixture(scope="session")
def tiny_nli(tmp_path_factory):
    return save_tiny_nli(tmp_path_factory.mktemp("nli"))


@pytest.fixture
def tiny_api(api, tiny_nli):
    """The service as an admin who names another NLI model has it."""
    api.context.settings = api.context.settings.model_copy(update={"nli_model": tiny_nli})
    return api
