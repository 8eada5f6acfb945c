"""Taking, keeping and giving up jobs.

A worker holds a job while its heartbeat is fresh. Every later write names the attempt, so a worker that was
presumed dead, or whose job was cancelled, can change nothing.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.tables.models import jobs
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.model_files import StoredFolder

MAX_LOST_WORKERS = 3


class LeaseLostError(BaseException):
    """The job was cancelled or went to another worker. Not an `Exception`, so that training code cannot swallow it."""


@dataclass(frozen=True)
class Attempt:
    job: str
    number: int
    kind: str
    scope: str
    bank_pk: int | None
    options: dict[str, Any]
    checkpoint: StoredFolder | None


def claim(database: Database, queue: str, now: datetime) -> Attempt | None:
    """Take the oldest job of a queue whose model is not being trained already."""
    other = jobs.alias()
    busy = sa.exists().where(other.c.state == "running", other.c.kind == jobs.c.kind, other.c.scope == jobs.c.scope)
    waiting = sa.select(jobs.c.pk).where(jobs.c.state == "queued", jobs.c.queue == queue, ~busy)
    with database.read() as connection:
        pk = connection.scalar(waiting.order_by(jobs.c.pk).limit(1))
    if pk is None:
        return None
    take = (
        jobs.update()
        .where(jobs.c.pk == pk, jobs.c.state == "queued")
        .values(state="running", attempt=jobs.c.attempt + 1, heartbeat_at=now)
        .returning(*jobs.c["id", "attempt", "kind", "scope", "bank_pk", "options", "checkpoint"])
    )
    try:
        with database.write() as connection:
            row = connection.execute(take).first()
    except ConflictError:  # another worker has just started a job for the same model
        return None
    return Attempt(*row) if row else None


def update(connection: sa.Connection, attempt: Attempt, **values: Any) -> None:
    """Change a job that this attempt still holds; raising rolls back whatever else the transaction wrote."""
    held = (jobs.c.id == attempt.job) & (jobs.c.attempt == attempt.number) & (jobs.c.state == "running")
    if not connection.execute(jobs.update().where(held).values(values)).rowcount:
        raise LeaseLostError


def requeue_abandoned(database: Database, now: datetime, lease: timedelta) -> None:
    """Hand on the jobs of silent workers. A job that keeps killing its worker fails instead."""
    abandoned = (jobs.c.state == "running") & (jobs.c.heartbeat_at < now - lease)
    with database.read() as connection:
        if not connection.scalar(sa.select(sa.exists().where(abandoned))):
            return
    reason = f"its worker died or lost the database {MAX_LOST_WORKERS} times; it may need more memory, or disk space"
    with database.write() as connection:
        hopeless = jobs.update().where(abandoned, jobs.c.lost_workers + 1 >= MAX_LOST_WORKERS)
        connection.execute(hopeless.values(state="failed", error=reason, finished_at=now))
        connection.execute(jobs.update().where(abandoned).values(state="queued", lost_workers=jobs.c.lost_workers + 1))
