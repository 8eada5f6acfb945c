"""Comparing, promoting and rolling back model versions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import Response

from lexigauge.features.common.dependencies import Paging
from lexigauge.features.common.paging import PageRequest
from lexigauge.features.common.schemas import parse
from lexigauge.features.registry import service
from lexigauge.features.registry.routes import VersionId
from lexigauge.features.registry.schemas import ModelChoice
from lexigauge.web.rendering import label
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit, Visit

router = page_router("/admin/models")


def _show_models(visit: Visit, page: PageRequest | None = None) -> Response:
    with visit.database.read() as connection:
        versions = service.list_versions(connection, page or PageRequest())
    models = defaultdict(list)
    for version in versions.items:
        models[version.kind, version.scope].append(version)
    return visit.show("admin/models.html", models=models, versions=versions)


@router.get("")
def models_page(page: Paging, visit: AdminVisit) -> Response:
    return _show_models(visit, page)


@router.get("/{version}")
def version_page(version: VersionId, visit: AdminVisit) -> Response:
    """Beside the active version or, if it is the active one, beside the version that it replaced."""
    with visit.database.read() as connection:
        shown = service.get_version(connection, version)
        other = shown.replaced if shown.active else service.active_version_id(connection, shown.kind, shown.scope)
        versions = [shown, service.get_version(connection, other)] if other else [shown]
    tables = {part: _side_by_side([getattr(one, part) for one in versions]) for part in ("metrics", "options")}
    return visit.show("admin/version.html", version=shown, versions=versions, tables=tables)


def _side_by_side(documents: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    columns = [dict(_flattened(document)) for document in documents]
    return {name: [column.get(name) for column in columns] for column in columns for name in column}


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {str(position): part for position, part in enumerate(value, 1)}
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(part, f"{name} › {key}" if name else key)
    else:
        yield label(name), value


@router.post("/{version}/promote")
@refused_on(_show_models)
def activate_version(version: VersionId, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        service.promote(connection, visit.caller, version)
    return visit.go("/admin/models", f"Version {version} is active.")


@router.post("/rollback")
@refused_on(_show_models)
def undo_promotion(visit: AdminVisit) -> Response:
    model = parse(ModelChoice, visit.given("kind", "scope"))
    with visit.database.write() as connection:
        active = service.roll_back(connection, visit.caller, model.kind, model.scope)
    told = f"Version {active.id} is active again." if active else "The model is as it was before any training."
    return visit.go("/admin/models", told)
