"""Keys, and the trail of what admins did."""

from fastapi import Response

from lexigauge.features.access import audit, service
from lexigauge.features.access.schemas import IssuedKey, NewKey
from lexigauge.features.common.dependencies import Paging
from lexigauge.features.common.paging import every_page
from lexigauge.features.common.schemas import parse
from lexigauge.web.classrooms import all_banks
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.teachers import teacher_names
from lexigauge.web.visits import AdminVisit, Visit

router = page_router("/admin")


def _show_keys(visit: Visit, issued: IssuedKey | None = None) -> Response:
    with visit.database.read() as connection:
        keys = list(every_page(lambda page: service.list_keys(connection, page)))
        teachers, banks = teacher_names(connection, visit.caller), all_banks(connection, visit.caller)
    return visit.show("admin/keys.html", keys=keys[::-1], teachers=teachers, banks=banks, issued=issued)


@router.get("/keys")
def keys_page(visit: AdminVisit) -> Response:
    return _show_keys(visit)


@router.post("/keys")
@refused_on(_show_keys)
def make_key(visit: AdminVisit) -> Response:
    banks = [bank for name, bank in visit.typed.items() if name.startswith("bank.")]
    new = parse(NewKey, visit.given("role", "name", "teacher") | {"banks": banks or None})
    with visit.database.write() as connection:
        issued = service.create_key(connection, visit.caller, new)
    visit.typed = visit.given("here")
    return _show_keys(visit, issued)


@router.post("/keys/{key}/revoke")
@refused_on(_show_keys)
def withdraw_key(key: str, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        service.revoke_key(connection, visit.caller, key)
    return visit.go("/admin/keys", "The key was revoked.")


@router.get("/audit")
def audit_page(page: Paging, visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        events = audit.list_events(connection, page)
        names = {key.id: key.name for key in every_page(lambda page: service.list_keys(connection, page))}
    return visit.show("admin/audit.html", events=events, names=names)
