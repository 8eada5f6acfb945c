from typing import Annotated

from fastapi import APIRouter, Path, Query

from lexigauge.features.access.dependencies import Admin
from lexigauge.features.common.dependencies import Db
from lexigauge.features.common.paging import Page, PageRequest
from lexigauge.features.common.schemas import MAX_INTEGER
from lexigauge.features.registry import service
from lexigauge.features.registry.schemas import ModelChoice, ModelVersion, RolledBack

router = APIRouter(prefix="/v1/models", tags=["models"])

VersionId = Annotated[int, Path(ge=1, le=MAX_INTEGER)]


class VersionFilter(PageRequest):
    kind: str | None = None
    scope: str | None = None


@router.get("")
def list_versions(wanted: Annotated[VersionFilter, Query()], caller: Admin, database: Db) -> Page[ModelVersion]:
    """Newest first."""
    with database.read() as connection:
        return service.list_versions(connection, wanted, wanted.kind, wanted.scope)


@router.post("/rollback")
def roll_back(model: ModelChoice, caller: Admin, database: Db) -> RolledBack:
    """Go back to the version that the active one replaced."""
    with database.write() as connection:
        return RolledBack(active=service.roll_back(connection, caller, model.kind, model.scope))


@router.get("/{version}")
def get_version(version: VersionId, caller: Admin, database: Db) -> ModelVersion:
    with database.read() as connection:
        return service.get_version(connection, version)


@router.post("/{version}/promote")
def promote_version(version: VersionId, caller: Admin, database: Db) -> ModelVersion:
    with database.write() as connection:
        return service.promote(connection, caller, version)
