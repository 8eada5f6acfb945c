from fastapi import APIRouter

from lexigauge.features.access import audit, service
from lexigauge.features.access.dependencies import Admin
from lexigauge.features.access.schemas import AuditEvent, IssuedKey, Key, NewKey
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page

router = APIRouter(prefix="/v1", tags=["access"])


@router.post("/keys", status_code=201)
def create_key(new: NewKey, caller: Admin, database: Db) -> IssuedKey:
    with database.write() as connection:
        return service.create_key(connection, caller, new)


@router.get("/keys")
def list_keys(page: Paging, caller: Admin, database: Db) -> Page[Key]:
    with database.read() as connection:
        return service.list_keys(connection, page)


@router.delete("/keys/{key}", status_code=204)
def revoke_key(key: str, caller: Admin, database: Db) -> None:
    with database.write() as connection:
        service.revoke_key(connection, caller, key)


@router.get("/audit")
def list_audit_events(page: Paging, caller: Admin, database: Db) -> Page[AuditEvent]:
    """Admin actions, newest first."""
    with database.read() as connection:
        return audit.list_events(connection, page)
