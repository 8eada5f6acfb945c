"""A job's checkpoints, kept with the model files so that any worker can carry on from them."""

from pathlib import Path

from lexigauge.features.common.context import Context
from lexigauge.features.jobs.leftovers import checkpoints_path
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
        stored = files.store(self._folder, f"{checkpoints_path(self._attempt.job)}/{new_id()}")
        try:
            with self._context.database.write() as connection:
                queue.update(connection, self._attempt, checkpoint=stored)
        except queue.LeaseLostError:
            files.delete(stored["path"])
            raise
        if self._latest:
            files.delete(self._latest["path"])
        self._latest = stored
