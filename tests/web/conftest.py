import pytest

from tests.support.taking import make_bank
from tests.web.school import demo_school
from tests.web.visitors import Visitor


@pytest.fixture(scope="session")
def school(tmp_path_factory):
    with demo_school(tmp_path_factory.mktemp("school")) as api:
        yield api


@pytest.fixture
def admin(api):
    return Visitor(api, api.key)


@pytest.fixture
def teacher(api):
    """Signed in to an installation that has one small bank."""
    make_bank(api, ranked=True)
    return Visitor(api, api.as_role("teacher").key)
