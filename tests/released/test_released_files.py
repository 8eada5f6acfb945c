import json
import tarfile
from pathlib import Path

import pytest

from lexigauge import __version__
from tests.released.make import HERE, answers, open_here
from tests.support import school

# Encoders run in bfloat16 on some processors and in float32 on others.
NEURAL = {"predictions", "order", "passage"}


def assert_kept(old, new, tolerance, place):
    """Later versions may add fields, but not drop or change one."""
    if isinstance(old, dict):
        for name in old:
            assert_kept(old[name], new[name], tolerance, f"{place}.{name}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, tolerance, f"{place}.{index}")
    else:
        assert new == (pytest.approx(old, abs=tolerance) if isinstance(old, float) else old), place


@pytest.mark.parametrize(
    "archive", sorted({*HERE.glob("*.tar.xz"), HERE / f"{__version__}.tar.xz"}), ids=lambda a: a.name
)
def test_what_a_release_stored_opens_whole(archive, tmp_path, monkeypatch):
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    with open_here() as api:
        now = answers(api)
        for name, then in json.loads(Path("answers.json").read_text()).items():
            assert_kept(then, now[name], 0.03 if name in NEURAL else 0.001, name)

        paper = next(each for each in now["versions"]["items"] if each["options"].get("recipe") == "paper")
        api.post(f"/v1/models/{paper['id']}/promote")
        assert school.results(api)["predictions"]["probabilities"] != now["predictions"]["probabilities"]
        api.train("calibration", "words")
