import json

import pytest
from click.testing import CliRunner

from lexigauge.cli.main import build_cli
from tests.support.taking import make_bank


@pytest.fixture
def simulate(api):
    make_bank(api, size=200, fields=lambda n: {"difficulty": -3 + n / 70})
    env = {"LEXIGAUGE_HOME": str(api.context.settings.home)}
    return lambda *arguments: CliRunner().invoke(build_cli(), ["simulate", *arguments], env=env)


def test_it_shows_where_a_bank_of_easy_items_is_lacking(simulate):
    arguments = ["words", "--learners", "600", "--max-items", "15"]
    preview = json.loads(simulate(*arguments, "--format", "json").stdout)
    middle, top = preview["by_ability"][2], preview["by_ability"][-1]
    assert (middle["lacks_items"], top["lacks_items"]) == (False, True)
    assert top["rms_error"] > middle["rms_error"]
    assert top["bias"] < 0
    assert preview["highest_exposure"] <= preview["exposure_cap"] == 0.25
    assert preview["stop_reasons"] == {"length": 600}
    assert f"{top['theta']:+.1f}." in simulate(*arguments).stdout.splitlines()[-1]


def test_bad_options_get_one_sentence(simulate):
    assert 'no bank "nothing"' in simulate("nothing").stderr
    assert "max_items" in simulate("words", "--max-items", "0").stderr
    assert '"verb" needs 40' in simulate("words", "--share", "verb", "1").stderr
