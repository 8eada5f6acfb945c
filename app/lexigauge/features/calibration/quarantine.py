"""Taking doubtful items out of tests until an admin decides."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from lexigauge.db.tables.banks import items as item_rows
from lexigauge.features.access import audit
from lexigauge.features.access.caller import SYSTEM, Caller
from lexigauge.features.banks.items import get_item
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.banks.service import mark_changed
from lexigauge.features.calibration.scale import QUARANTINED, RELEASED
from lexigauge.features.calibration.schemas import ItemDecision
from lexigauge.psychometrics.calibration.flags import Flag


def quarantine_flagged(
    connection: sa.Connection, bank: Bank, items: Sequence[Item], flags: Sequence[Sequence[Flag]], read_at: datetime
) -> None:
    """An admin's release stands, and so does a key that was mended while the job ran."""
    undecided = item_rows.update().where(
        item_rows.c.status == "active", item_rows.c.rekeyed_at.is_(None) | (item_rows.c.rekeyed_at < read_at)
    )
    for item, of_item in zip(items, flags, strict=True):
        if reason := " ".join(flag.reason for flag in of_item if flag.quarantine):
            update = undecided.where(item_rows.c.pk == item.pk).values(status=QUARANTINED, status_reason=reason)
            if connection.execute(update).rowcount:
                audit.record(connection, SYSTEM, "item.quarantine", bank=bank.id, item=item.id)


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
