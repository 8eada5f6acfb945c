import pytest

from tests.support import school


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return school.save_encoder(tmp_path_factory.mktemp("encoder"))
