"""Asking for, following and cancelling jobs."""

from typing import Any

import sqlalchemy as sa

from lexigauge.db.tables.models import jobs
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.common.schemas import parse
from lexigauge.features.jobs.schemas import Job, JobKind, NewJob
from lexigauge.features.registry.kinds import all_kinds, get_kind
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError, InvalidInputError, NotFoundError
from lexigauge.kit.tokens import new_id

UNFINISHED = ("queued", "running")


def job_kinds() -> list[JobKind]:
    return [
        JobKind(kind=kind.name, needs_bank=kind.scope is None, options=kind.options.model_json_schema())
        for kind in all_kinds().values()
        if kind.options
    ]


def plan_job(connection: sa.Connection, caller: Caller, new: NewJob, *, runs_now: bool = True) -> dict[str, Any]:
    """The row of a valid job. One that runs later need not have its data yet."""
    kind = get_kind(new.kind)
    if kind.options is None:
        raise InvalidInputError(f'kind: "{kind.name}" is shipped, and no job trains it')
    bank = get_bank(connection, caller, new.bank) if new.bank else None
    # A model of a language belongs to no bank, but naming one is a way to name its language.
    implied = {"language": bank.language} if bank and kind.scope and "language" in kind.options.model_fields else {}
    options = parse(kind.options, implied | (new.options or {}), "options")
    if kind.scope:
        bank, scope = None, kind.scope(connection, options)
    elif bank:
        scope = bank.id
    else:
        raise InvalidInputError(f"bank: a {kind.name} job needs one")
    row = {"kind": kind.name, "scope": scope, "queue": kind.queue, "options": options.model_dump(mode="json")}
    if kind.check and runs_now:
        kind.check(connection, bank, options)
    return row | {"id": new_id(), "bank_pk": bank.pk if bank else None}


def start_job(connection: sa.Connection, caller: Caller, new: NewJob) -> Job:
    row = connection.execute(jobs.insert().values(plan_job(connection, caller, new)).returning(jobs)).one()
    audit.record(connection, caller, "job.start", job=row.id, kind=row.kind, scope=row.scope)
    return Job.model_validate(row)


def get_job(connection: sa.Connection, job_id: str) -> Job:
    row = connection.execute(sa.select(jobs).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f'there is no job "{job_id}"')
    return Job.model_validate(row)


def list_jobs(connection: sa.Connection, page: PageRequest) -> Page[Job]:
    return fetch_page(connection, sa.select(jobs), jobs.c.pk, page, Job.model_validate, newest_first=True)


def cancel_job(connection: sa.Connection, caller: Caller, job_id: str) -> Job:
    """From this commit on the job can store nothing; its worker notices at its next step."""
    unfinished = jobs.update().where(jobs.c.id == job_id, jobs.c.state.in_(UNFINISHED))
    if connection.execute(unfinished.values(state="cancelled", finished_at=now())).rowcount:
        audit.record(connection, caller, "job.cancel", job=job_id)
    job = get_job(connection, job_id)
    if job.state != "cancelled":
        raise ConflictError(f"the job has {job.state} already")
    return job
