import subprocess
import sys

TERMINATED_TWICE = """
import signal
from lexigauge.kit.processes import exit_on_termination

exit_on_termination()
try:
    signal.raise_signal(signal.SIGTERM)
finally:
    signal.raise_signal(signal.SIGTERM)
    print("tidied up")
"""


def test_a_second_signal_does_not_cut_the_tidying_up_short():
    ended = subprocess.run([sys.executable, "-c", TERMINATED_TWICE], capture_output=True, text=True, check=True)
    assert ended.stdout == "tidied up\n"
