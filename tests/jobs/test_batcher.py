import threading

import pytest

from lexigauge.inference.batcher import Batcher
from lexigauge.kit.errors import UnavailableError


@pytest.fixture
def busy():
    """A batcher held inside its first batch until `release` is set."""
    started, release, batches = threading.Event(), threading.Event(), []

    def invert(group, numbers):
        batches.append((group, numbers))
        started.set()
        release.wait()
        return [1 / number for number in numbers]

    batcher = Batcher(invert, max_waiting=4)
    batcher.submit("first", 1)
    started.wait()
    yield batcher, release, batches
    release.set()


def test_requests_that_wait_together_run_together_by_model(busy):
    batcher, release, batches = busy
    futures = [batcher.submit(group, number) for group, number in [("a", 2), ("b", 4), ("a", 5)]]
    batcher.submit("a", 8).cancel()
    release.set()
    assert [future.result(5) for future in futures] == [0.5, 0.25, 0.2]
    assert batches[1:] == [("a", [2, 5]), ("b", [4])]


def test_a_bad_request_fails_alone(busy):
    batcher, release, _ = busy
    bad, good = batcher.submit("a", 0), batcher.submit("a", 2)
    release.set()
    assert isinstance(bad.exception(5), ZeroDivisionError)
    assert good.result(5) == 0.5


def test_a_full_queue_refuses_at_once(busy):
    batcher, _, _ = busy
    for _ in range(4):
        batcher.submit("a", 1)
    with pytest.raises(UnavailableError):
        batcher.submit("a", 1)
