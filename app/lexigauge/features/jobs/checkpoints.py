"""A job's checkpoints, kept with the model files so that any worker can carry on from them."""

from pathlib import Path

import sqlalchemy as sa

from lexigauge.db.tables.models import jobs
from lexigauge.features.common.context import Context
from lexigauge.features.jobs.service import UNFINISHED
from lexigauge.jobs import queue
from lexigauge.kit.tokens import new_id


class JobCheckpoints:
    def __init__(self, context: Context, attempt: queue.Attempt, folder: Path) -> None:
        self._context = context
        self._attempt = attempt
        self._folder = folder
        self._latest = attempt.checkpoint

    def restore(self) -> None:
        if self._latest:
            self._context.model_files.fetch(self._latest, self._folder)

    def save(self) -> None:
        """The older copy goes only once the job points at a whole new one."""
        files = self._context.model_files
        stored = files.store(self._folder, f"checkpoints/{self._attempt.job}/{new_id()}")
        try:
            with self._context.database.write() as connection:
                queue.update(connection, self._attempt, checkpoint=stored)
        except queue.LeaseLostError:
            files.delete(stored["path"])
            raise
        if self._latest:
            files.delete(self._latest["path"])
        self._latest = stored


def delete_finished_checkpoints(context: Context) -> None:
    """They are large, and hold learners' vectors."""
    finished = sa.select(jobs.c.id).where(jobs.c.checkpoint.is_not(None), jobs.c.state.not_in(UNFINISHED))
    with context.database.read() as connection:
        ids = connection.scalars(finished).all()
    for job_id in ids:
        context.model_files.delete(f"checkpoints/{job_id}")
        with context.database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.id == job_id).values(checkpoint=None))
