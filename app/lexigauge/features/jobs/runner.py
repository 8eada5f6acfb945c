"""Running one attempt at a job: train, store the files, then store the version in one transaction."""

import logging
from contextlib import ExitStack, suppress
from typing import Any

from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.context import Context
from lexigauge.features.common.problems import problem_of
from lexigauge.features.jobs.checkpoints import JobCheckpoints
from lexigauge.features.jobs.leftovers import model_path
from lexigauge.features.registry.kinds import TrainingRun, get_kind
from lexigauge.features.registry.loading import open_model
from lexigauge.features.registry.service import active_version_id, store_version
from lexigauge.jobs import queue
from lexigauge.jobs.heartbeat import heartbeat
from lexigauge.kit.clock import now
from lexigauge.kit.errors import DatabaseUnavailableError, LexigaugeError
from lexigauge.kit.scratch import scratch_folder

log = logging.getLogger(__name__)


def run_next_job(context: Context, queue_name: str) -> bool:
    """Whether there was a job to run."""
    attempt = queue.claim(context.database, queue_name, now())
    if attempt is None:
        return False
    fields = {"fields": {"job": attempt.job, "kind": attempt.kind, "attempt": attempt.number}}
    log.info("job started", extra=fields)
    try:
        try:
            _train_and_store(context, attempt)
            log.info("job succeeded", extra=fields)
        except DatabaseUnavailableError:
            raise  # not the job's fault: its lease runs out, and it resumes when the database is back
        except (SystemExit, KeyboardInterrupt):
            with suppress(queue.LeaseLostError, DatabaseUnavailableError):  # the worker must stop in any case
                _update(context, attempt, state="queued", stage="waiting for a worker")
            raise
        except Exception as error:
            log.error("job failed", extra=fields, exc_info=not isinstance(error, LexigaugeError))
            _update(context, attempt, state="failed", error=problem_of(error).detail, finished_at=now())
    except queue.LeaseLostError:
        log.info("job was cancelled or handed on", extra=fields)
    return True


def _train_and_store(context: Context, attempt: queue.Attempt) -> None:
    kind, started_at = get_kind(attempt.kind), now()
    assert kind.options is not None  # such a job is never queued
    with ExitStack() as stack:
        progress = stack.enter_context(heartbeat(context.database, attempt))
        output, scratch = stack.enter_context(scratch_folder()), stack.enter_context(scratch_folder())
        checkpoints = JobCheckpoints(context, attempt, scratch)
        checkpoints.restore()
        with context.database.read() as connection:
            bank = get_bank(connection, SYSTEM, attempt.scope) if attempt.bank_pk else None
            active = active_version_id(connection, kind.name, attempt.scope)
        run = TrainingRun(
            context=context,
            scope=attempt.scope,
            bank=bank,
            options=kind.options.model_validate(attempt.options),
            progress=progress,
            output=output,
            checkpoints=scratch,
            save_checkpoints=checkpoints.save,
            active=stack.enter_context(open_model(context, attempt.scope, active)),
        )
        trained = kind.import_tasks().train(run)
        progress(1, "storing the model")
        files = context.model_files.store(output, model_path(kind.name, attempt.job, attempt.number))
    try:
        with context.database.write() as connection:
            # First, so that the job's row is locked against a cancellation or the sweep until this commits.
            queue.update(connection, attempt, heartbeat_at=now())
            version = store_version(connection, attempt, trained, files, started_at)
            queue.update(
                connection, attempt, state="succeeded", progress=1, stage=None, version=version, finished_at=now()
            )
    except queue.LeaseLostError:  # the job's leftovers may have been deleted before these files were written
        context.model_files.delete(files["path"])
        raise


def _update(context: Context, attempt: queue.Attempt, **values: Any) -> None:
    with context.database.write() as connection:
        queue.update(connection, attempt, **values)
