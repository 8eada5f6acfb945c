"""Starting, watching and cancelling jobs."""

from dataclasses import dataclass
from typing import Any

from fastapi import Response

from lexigauge.features.common.dependencies import Paging
from lexigauge.features.common.paging import PageRequest
from lexigauge.features.common.schemas import parse
from lexigauge.features.jobs import service
from lexigauge.features.jobs.schemas import JobKind, NewJob
from lexigauge.web.classrooms import all_banks
from lexigauge.web.rendering import label, plain
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit, Visit

router = page_router("/admin/jobs")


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


def _show_jobs(visit: Visit, page: PageRequest | None = None) -> Response:
    with visit.database.read() as connection:
        jobs, banks = service.list_jobs(connection, page or PageRequest()), all_banks(connection, visit.caller)
    return visit.show(
        "admin/jobs.html",
        jobs=jobs,
        banks=banks,
        kinds=[(kind, _option_fields(kind)) for kind in service.job_kinds()],
        unfinished=service.UNFINISHED,
    )


@router.get("")
def jobs_page(page: Paging, visit: AdminVisit) -> Response:
    return _show_jobs(visit, page)


@router.post("")
@refused_on(_show_jobs)
def queue_job(visit: AdminVisit) -> Response:
    kinds = [kind for kind in service.job_kinds() if kind.kind == visit.typed.get("kind")]
    options = {
        option.name: [part.strip() for part in typed.split(",")] if option.is_list else typed
        for kind in kinds
        for option in _option_fields(kind)
        if (typed := visit.typed.get(option.field, "").strip())
    }
    new = parse(NewJob, visit.given("kind", "bank") | {"options": options})
    with visit.database.write() as connection:
        service.start_job(connection, visit.caller, new)
    return visit.go("/admin/jobs", "The job was queued.")


@router.post("/{job}/cancel")
@refused_on(_show_jobs)
def stop_job(job: str, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        service.cancel_job(connection, visit.caller, job)
    return visit.go("/admin/jobs", "The job was cancelled.")
