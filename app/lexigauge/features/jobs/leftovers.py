"""Where a job puts files in the store, and deleting those that no version names once it has finished."""

import sqlalchemy as sa

from lexigauge.db.tables.models import jobs
from lexigauge.features.common.context import Context
from lexigauge.features.jobs.service import UNFINISHED


def model_path(kind: str, job_id: str, attempt: int) -> str:
    """One for each attempt, so that a worker that was presumed dead cannot write over its successor."""
    return f"{kind}/{job_id}-{attempt}"


def checkpoints_path(job_id: str) -> str:
    return f"checkpoints/{job_id}"


def delete_leftovers(context: Context) -> None:
    """However its attempts ended. Checkpoints are large, and hold learners' vectors."""
    untidy = jobs.c.heartbeat_at.is_not(None) & jobs.c.state.not_in(UNFINISHED)
    with context.database.read() as connection:
        finished = connection.execute(sa.select(*jobs.c["id", "kind", "attempt", "version"]).where(untidy)).all()
    for job in finished:
        context.model_files.delete(checkpoints_path(job.id))
        for attempt in range(1, job.attempt if job.version else job.attempt + 1):
            context.model_files.delete(model_path(job.kind, job.id, attempt))
        with context.database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(checkpoint=None, heartbeat_at=None))
