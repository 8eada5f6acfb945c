"""Keeping a job's lease, and carrying its progress out and its cancellation in."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lexigauge.db.database import Database
from lexigauge.jobs import queue
from lexigauge.kit.clock import now
from lexigauge.kit.errors import UnavailableError
from lexigauge.kit.progress import Progress

BEAT_SECONDS = 0.5


@contextmanager
def heartbeat(database: Database, attempt: queue.Attempt) -> Iterator[Progress]:
    """Beat from a thread, so that a long step keeps the lease and a progress report costs no query."""
    done, lost = threading.Event(), threading.Event()
    latest = {"progress": 0.0, "stage": "starting"}

    def beat() -> None:
        try:
            while not done.wait(BEAT_SECONDS):
                with suppress(UnavailableError), database.write() as connection:
                    queue.update(connection, attempt, heartbeat_at=now(), **latest)
        except queue.LeaseLostError:
            lost.set()

    def report(share: float, stage: str) -> None:
        if lost.is_set():
            raise queue.LeaseLostError
        latest.update(progress=min(max(float(share), 0.0), 1.0), stage=stage)

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield report
    finally:
        done.set()
        thread.join()
