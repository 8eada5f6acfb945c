"""Taking doubtful items out of tests until an admin decides."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from lexigauge.db.tables.banks import items as item_rows
from lexigauge.features.access import audit
from lexigauge.features.access.caller import SYSTEM, Caller
from lexigauge.features.banks.items import get_item
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.banks.service import mark_changed
from lexigauge.features.calibration.queries import keyed_as_for
from lexigauge.features.calibration.schemas import ItemDecision
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.psychometrics.calibration.flags import Flag

QUARANTINED, RELEASED = "quarantined", "released"


def quarantine_details(items: Sequence[Item], flags: Sequence[Sequence[Flag]]) -> dict[str, Any]:
    """What a version keeps so that it can act on its flags whenever it is made active."""
    reasons = (" ".join(flag.reason for flag in of_item if flag.quarantine) for of_item in flags)
    return {"quarantine": [(item.pk, reason) for item, reason in zip(items, reasons, strict=True) if reason]}


def quarantine_flagged(connection: sa.Connection, version: ModelVersion) -> None:
    """An admin's release stands, and so does a key that was mended since the version's answers were read."""
    undecided = item_rows.update().where(item_rows.c.current, item_rows.c.status == "active", keyed_as_for(version))
    for item_pk, reason in version.details.get("quarantine", []):
        update = undecided.where(item_rows.c.pk == item_pk).values(status=QUARANTINED, status_reason=reason)
        if item_id := connection.scalar(update.returning(item_rows.c.id)):
            audit.record(connection, SYSTEM, "item.quarantine", bank=version.scope, item=item_id)


def decide(connection: sa.Connection, caller: Caller, bank: Bank, item_id: str, decision: ItemDecision) -> Item:
    """The other ways to settle an item are to change its key, rewrite it or delete it."""
    caller.require("admin")
    mark_changed(connection, bank.pk)
    item = get_item(connection, bank, item_id)
    status = RELEASED if decision.decision == "release" else QUARANTINED
    update = item_rows.update().where(item_rows.c.pk == item.pk)
    connection.execute(update.values(status=status, status_reason=decision.reason))
    audit.record(connection, caller, f"item.{decision.decision}", bank=bank.id, item=item_id)
    return get_item(connection, bank, item_id)
