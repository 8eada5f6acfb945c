import os
import subprocess
import sys
import tempfile

from lexigauge.kit.scratch import delete_abandoned_folders, scratch_folder

KILLED = """
import signal
from lexigauge.kit.scratch import scratch_folder

with scratch_folder() as folder:
    (folder / "weights").touch()
    signal.raise_signal(signal.SIGKILL)
"""


def test_a_killed_processs_folder_is_deleted_and_one_in_use_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    subprocess.run([sys.executable, "-c", KILLED], env=os.environ | {"TMPDIR": str(tmp_path)}, check=False)
    with scratch_folder() as in_use:
        abandoned = next(tmp_path.glob("*/weights")).parent
        for folder in (abandoned, in_use):
            os.utime(folder, (0, 0))
        delete_abandoned_folders()
        assert list(tmp_path.iterdir()) == [in_use]
    assert list(tmp_path.iterdir()) == []
