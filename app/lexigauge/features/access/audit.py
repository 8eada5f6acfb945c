"""The trail of admin actions."""

from typing import Any

import sqlalchemy as sa

from lexigauge.db.tables.access import audit_events
from lexigauge.features.access.caller import Caller
from lexigauge.features.access.schemas import AuditEvent
from lexigauge.features.common.paging import Page, PageRequest, fetch_page


def record(connection: sa.Connection, caller: Caller, action: str, **subject: Any) -> None:
    """Call it in the action's own transaction. The trail outlives erasure, so `subject` never names a learner."""
    connection.execute(audit_events.insert().values(actor=caller.id, action=action, subject=subject))


def list_events(connection: sa.Connection, page: PageRequest) -> Page[AuditEvent]:
    query = sa.select(audit_events)
    return fetch_page(connection, query, audit_events.c.pk, page, AuditEvent.model_validate, newest_first=True)
