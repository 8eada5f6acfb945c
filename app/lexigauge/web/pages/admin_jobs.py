"""Starting, watching and cancelling jobs, and the rules that start them."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from fastapi import Response

from lexigauge.features.common.dependencies import Paging
from lexigauge.features.common.paging import PageRequest, every_page
from lexigauge.features.common.schemas import parse
from lexigauge.features.jobs import service
from lexigauge.features.jobs.schemas import JobKind, NewJob
from lexigauge.features.registry.kinds import get_kind
from lexigauge.features.registry.schemas import ModelChoice
from lexigauge.features.retraining.schemas import NewRule, Rule
from lexigauge.features.retraining.service import list_rules, set_rule
from lexigauge.kit.clock import now
from lexigauge.kit.errors import InvalidInputError
from lexigauge.web.classrooms import all_banks
from lexigauge.web.rendering import label, plain
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit, Visit

router = page_router("/admin/jobs")

RULES = "/admin/jobs/retraining"


@dataclass(frozen=True)
class OptionField:
    """The form's field for one of a kind's options. Left empty, it gives the default."""

    name: str
    field: str
    label: str
    hint: str
    choices: list[str]
    is_list: bool


def _option_fields(kind: JobKind) -> list[OptionField]:
    fields = []
    for name, schema in kind.options["properties"].items():
        shape: dict[str, Any] = schema.get("anyOf", [schema])[0]
        default = "" if schema.get("default") is None else f"Default: {plain(schema['default'])}"
        is_list = shape.get("type") == "array"
        hint = ". ".join(filter(None, [schema.get("description"), "Split by commas" if is_list else "", default]))
        choices = ["yes", "no"] if shape.get("type") == "boolean" else shape.get("enum", [])
        fields.append(OptionField(name, f"{kind.kind}.{name}", label(name), hint.replace("`", ""), choices, is_list))
    return fields


def _kinds() -> list[tuple[JobKind, list[OptionField]]]:
    return [(kind, _option_fields(kind)) for kind in service.job_kinds()]


def _typed_job(visit: Visit) -> dict[str, Any]:
    options = {
        option.name: [part.strip() for part in typed.split(",")] if option.is_list else typed
        for kind, fields in _kinds()
        for option in fields
        if kind.kind == visit.typed.get("kind") and (typed := visit.typed.get(option.field, "").strip())
    }
    return visit.given("kind", "bank") | {"options": options or None}


def _show_jobs(visit: Visit, page: PageRequest | None = None) -> Response:
    with visit.database.read() as connection:
        jobs, banks = service.list_jobs(connection, page or PageRequest()), all_banks(connection, visit.caller)
    return visit.show("admin/jobs.html", jobs=jobs, banks=banks, kinds=_kinds(), unfinished=service.UNFINISHED)


@router.get("")
def jobs_page(page: Paging, visit: AdminVisit) -> Response:
    return _show_jobs(visit, page)


@router.post("")
@refused_on(_show_jobs)
def queue_job(visit: AdminVisit) -> Response:
    visit.typed["here"] = "/admin/jobs"  # a refusal is shown there, whichever page's button was pressed
    new = parse(NewJob, _typed_job(visit))
    with visit.database.write() as connection:
        service.start_job(connection, visit.caller, new)
    return visit.go("/admin/jobs", "The job was queued.")


@router.post("/{job}/cancel")
@refused_on(_show_jobs)
def stop_job(job: str, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        service.cancel_job(connection, visit.caller, job)
    return visit.go("/admin/jobs", "The job was cancelled.")


@router.get("/retraining")
def rules_page(visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        rules, banks = _all_rules(connection), all_banks(connection, visit.caller)
    return visit.show("admin/retraining.html", rules=rules, banks=banks, kinds=_kinds())


def _all_rules(connection: sa.Connection) -> list[Rule]:
    return list(every_page(lambda page: list_rules(connection, page)))


@router.post("/retraining")
@refused_on(rules_page)
def save_rule(visit: AdminVisit) -> Response:
    if not (conditions := visit.given("every_hours", "after_answers")):
        raise InvalidInputError("say when to retrain: give a number of hours, or of new answers")
    new = parse(NewRule, _typed_job(visit) | conditions)
    with visit.database.write() as connection:
        set_rule(connection, visit.caller, new, now())
    return visit.go(RULES, "The rule is set.")


@router.post("/retraining/remove")
@refused_on(rules_page)
def remove_rule(visit: AdminVisit) -> Response:
    """It stays with no condition, since a calibrated bank with no rule at all would get the default one."""
    model = parse(ModelChoice, visit.given("kind", "scope"))
    with visit.database.write() as connection:
        for rule in _all_rules(connection):
            if (rule.kind, rule.scope) == (model.kind, model.scope):
                bank = None if get_kind(rule.kind).scope else rule.scope
                set_rule(connection, visit.caller, NewRule(kind=rule.kind, bank=bank, options=rule.options), now())
    return visit.go(RULES, "That model is now retrained only when you start a job.")
