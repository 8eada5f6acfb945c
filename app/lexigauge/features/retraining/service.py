"""Retraining rules, and starting the jobs that fall due."""

import logging
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.statements import upsert
from lexigauge.db.tables.models import jobs, model_versions
from lexigauge.db.tables.responses import imports, responses, sittings
from lexigauge.db.tables.retraining import retraining_rules as rules
from lexigauge.features.access import audit
from lexigauge.features.access.caller import SYSTEM, Caller
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.jobs.schemas import NewJob
from lexigauge.features.jobs.service import UNFINISHED, plan_job, start_job
from lexigauge.features.registry.kinds import get_kind
from lexigauge.features.registry.service import active_version
from lexigauge.features.retraining.schemas import NewRule, Rule
from lexigauge.kit.errors import InvalidInputError

CHECK_INTERVAL = timedelta(seconds=30)
DEFAULT_RULE = {"kind": "calibration", "every_hours": 24}
"""A bank that an admin has calibrated stays calibrated, so that its new items graduate by themselves."""

log = logging.getLogger(__name__)


def set_rule(connection: sa.Connection, caller: Caller, new: NewRule, now: datetime) -> Rule:
    job = plan_job(connection, caller, new, runs_now=False)
    if new.after_answers and job["bank_pk"] is None:
        raise InvalidInputError(f"after_answers: {new.kind} models belong to no bank; use every_hours")
    if job["bank_pk"] is None and "language" in job["options"]:
        job["options"]["language"] = job["scope"]  # left out, it would follow whichever essays are stored by then
    chosen = new.model_dump(include={"every_hours", "after_answers"})
    chosen["options"] = None if new.options is None and job["bank_pk"] else job["options"]
    model = {name: job[name] for name in ("kind", "scope", "bank_pk")}
    insert = upsert(connection, rules).values(model | chosen | {"checked_at": now})
    row = connection.execute(
        insert.on_conflict_do_update(index_elements=["kind", "scope"], set_=chosen).returning(rules)
    )
    rule = Rule.model_validate(row.one())
    audit.record(connection, caller, "retraining.set", **rule.model_dump(exclude={"options"}))
    return rule


def list_rules(connection: sa.Connection, page: PageRequest) -> Page[Rule]:
    return fetch_page(connection, sa.select(rules), rules.c.pk, page, Rule.model_validate)


def start_due_jobs(database: Database, now: datetime) -> None:
    _add_default_rules(database, now)
    in_force = rules.c.every_hours.is_not(None) | rules.c.after_answers.is_not(None)
    with database.read() as connection:
        unchecked = connection.execute(
            sa.select(rules).where(in_force, rules.c.checked_at <= now - CHECK_INTERVAL)
        ).all()
    for rule in unchecked:
        with database.read() as connection:
            due = _is_due(connection, rule, now)
        with database.write() as connection:
            # Of several workers that checked at once, one finds the rule as it read it.
            unchanged = rules.update().filter_by(pk=rule.pk, checked_at=rule.checked_at)
            if connection.execute(unchanged.values(checked_at=now)).rowcount and due:
                _start(connection, rule)


def _is_due(connection: sa.Connection, rule: Any, now: datetime) -> bool:
    """Any job, also one started by hand, restarts both conditions."""
    its_jobs = sa.select(jobs.c.state, jobs.c.created_at).filter_by(kind=rule.kind, scope=rule.scope)
    last = connection.execute(its_jobs.order_by(jobs.c.pk.desc()).limit(1)).first()
    if last and last.state in UNFINISHED:
        return False
    on_time = bool(rule.every_hours) and (not last or now - last.created_at >= timedelta(hours=rule.every_hours))
    if rule.bank_pk is None or not (on_time or rule.after_answers):
        return on_time
    needed: int = 1 if on_time else rule.after_answers
    return _answers_since(connection, rule.bank_pk, (last or rule).created_at) >= needed


def _answers_since(connection: sa.Connection, bank_pk: int, time: datetime) -> int:
    """By when they arrived: an imported answer may be dated long before."""
    later_imports = sa.select(imports.c.pk).where(imports.c.bank_pk == bank_pk, imports.c.created_at > time)
    in_later_sessions = responses.c.import_pk.is_(None) & (responses.c.answered_at > time)
    query = sa.select(sa.func.count()).select_from(responses.join(sittings)).where(sittings.c.bank_pk == bank_pk)
    return connection.execute(query.where(responses.c.import_pk.in_(later_imports) | in_later_sessions)).scalar_one()


def _start(connection: sa.Connection, rule: Any) -> None:
    options = rule.options
    if options is None and (active := active_version(connection, rule.kind, rule.scope)):
        options = active.options
    bank = None if get_kind(rule.kind).scope else rule.scope
    try:
        start_job(connection, SYSTEM, NewJob(kind=rule.kind, bank=bank, options=options))
    except InvalidInputError as refusal:
        log.warning("a retraining is due but cannot start: %s", refusal)


def _add_default_rules(database: Database, now: datetime) -> None:
    versions = model_versions.c
    ruled = sa.exists().where(rules.c.kind == versions.kind, rules.c.scope == versions.scope)
    unruled = sa.select(versions.kind, versions.scope, versions.bank_pk).where(
        versions.kind == DEFAULT_RULE["kind"], versions.active, ~ruled
    )
    with database.read() as connection:
        rows = [model._asdict() | DEFAULT_RULE | {"checked_at": now} for model in connection.execute(unruled)]
    if rows:
        with database.write() as connection:
            connection.execute(upsert(connection, rules).on_conflict_do_nothing(), rows)
