"""The worker's job side: one process per queue, so that training holds up neither inference nor calibration."""

import logging
import os
import time
from datetime import timedelta

from lexigauge.features.common.context import Context
from lexigauge.features.jobs.leftovers import delete_leftovers
from lexigauge.features.jobs.runner import run_next_job
from lexigauge.features.responses.staging import discard_imports
from lexigauge.features.retraining.service import start_due_jobs
from lexigauge.jobs.queue import requeue_abandoned
from lexigauge.kit.clock import now
from lexigauge.kit.errors import DatabaseUnavailableError, UnavailableError
from lexigauge.kit.scratch import delete_abandoned_folders
from lexigauge.kit.settings import Settings

POLL_SECONDS = 0.1
SWEEP_SECONDS = 2

log = logging.getLogger(__name__)


def work_on_queue(settings: Settings, queue: str) -> None:
    os.nice(5)  # learners who are waiting for their next question come first
    context = Context(settings)
    next_sweep = 0.0
    while True:
        try:
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_SECONDS
                sweep(context)
            if not run_next_job(context, queue):
                time.sleep(POLL_SECONDS)
        except DatabaseUnavailableError as error:
            log.warning("jobs are on hold: %s", error)
            time.sleep(SWEEP_SECONDS)


def sweep(context: Context) -> None:
    """Housekeeping that any worker may do at any time."""
    delete_abandoned_folders()
    requeue_abandoned(context.database, now(), timedelta(seconds=context.settings.job_lease_seconds))
    discard_imports(context.database)
    start_due_jobs(context.database, now())
    try:
        delete_leftovers(context)
    except UnavailableError as error:  # calibration needs no store of model files, and must go on without
        log.warning("finished jobs' files are not deleted yet: %s", error)
