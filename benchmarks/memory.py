"""The resident memory of running processes, from Linux's /proc."""

import os
import re
import subprocess
import threading
from contextlib import suppress
from pathlib import Path


def process_group(leader):
    members = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            members += [int(folder.name)] if os.getpgid(int(folder.name)) == leader else []
    return members


def megabytes(pid, field="VmHWM"):
    """By default the peak. A process that has ended has none."""
    with suppress(OSError, TypeError):
        return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    return 0.0


def forget_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def peak_of_command(command, env=None, exits=(0,)):
    """Run it, and give its peak. `ru_maxrss` would not do: it starts at the size of the process that forked."""
    peaks, ended = [0.0], threading.Event()

    def watch():
        while not ended.wait(0.01):
            peaks.append(megabytes(process.pid))

    process = subprocess.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    threading.Thread(target=watch, daemon=True).start()
    _, errors = process.communicate()
    ended.set()
    assert process.returncode in exits, errors.decode()
    return max(peaks)
