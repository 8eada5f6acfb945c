"""Reading and saving a bank's items."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from lexigauge.db.statements import among
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks import item_rules
from lexigauge.features.banks.schemas import Bank, Item, ItemChange, NewItem, SavedItems
from lexigauge.features.banks.service import mark_changed
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError, InvalidInputError, NotFoundError
from lexigauge.psychometrics.outcomes import Outcome


def _current(bank: Bank) -> sa.Select[Any]:
    return sa.select(items).where(items.c.bank_pk == bank.pk, items.c.current)


def current_items(connection: sa.Connection, bank: Bank) -> list[Item]:
    return [Item.from_row(row) for row in connection.execute(_current(bank).order_by(items.c.pk))]


def list_items(connection: sa.Connection, bank: Bank, page: PageRequest) -> Page[Item]:
    return fetch_page(connection, _current(bank), items.c.pk, page, Item.from_row)


def get_item(connection: sa.Connection, bank: Bank, item_id: str) -> Item:
    row = connection.execute(_current(bank).where(items.c.id == item_id)).first()
    if row is None:
        raise NotFoundError(f'the bank "{bank.id}" has no item "{item_id}"')
    return Item.from_row(row)


def create_item(connection: sa.Connection, caller: Caller, bank: Bank, new: NewItem) -> Item:
    if not save_items(connection, caller, bank, [new]).created:
        raise ConflictError(f'the bank "{bank.id}" has an item "{new.id}" already')
    return get_item(connection, bank, new.id)


def change_item(connection: sa.Connection, caller: Caller, bank: Bank, item_id: str, change: ItemChange) -> Item:
    get_item(connection, bank, item_id)
    save_items(connection, caller, bank, [NewItem(id=item_id, **change.model_dump(exclude_unset=True))])
    return get_item(connection, bank, item_id)


def delete_item(connection: sa.Connection, caller: Caller, bank: Bank, item_id: str) -> None:
    """It is never asked again. Answers to it are facts, and stay."""
    mark_changed(connection, bank.pk)
    _retire(connection, [get_item(connection, bank, item_id).pk])
    audit.record(connection, caller, "item.delete", bank=bank.id, item=item_id)


def save_items(
    connection: sa.Connection, caller: Caller, bank: Bank, new: Sequence[NewItem], places: Sequence[str] = ()
) -> SavedItems:
    """Create or change items by id. `places` says where each came from ("row 14"), for errors."""
    mark_changed(connection, bank.pk)
    named = sa.select(items).where(items.c.bank_pk == bank.pk, among(connection, items.c.id, (item.id for item in new)))
    latest = {row.id: row for row in connection.execute(named.order_by(items.c.revision))}
    inserts, updates, outdated, rekeyed = [], [], [], []
    seen: set[str] = set()
    for index, item in enumerate(new):
        row = latest.get(item.id)
        old = Item.from_row(row) if row and row.current else None
        try:
            if item.id in seen:
                raise InvalidInputError("this id is given twice")
            seen.add(item.id)
            values = item_rules.merge(old, item)
        except InvalidInputError as error:
            raise InvalidInputError(f'{f"{places[index]}, " if places else ""}item "{item.id}": {error}') from None
        if old is None or item_rules.asks_anew(old, values):
            inserts.append(values | {"bank_pk": bank.pk, "id": item.id, "revision": row.revision + 1 if row else 1})
            outdated += [old.pk] if old else []
        elif values != item_rules.columns_of(old):
            updates.append(values | {"item_pk": old.pk})
            # A first key on an item whose answers came scored contradicts nothing.
            rekeyed += [old.pk] if old.options and values["answer"] not in (None, old.key) else []
    _retire(connection, outdated)
    if inserts:
        connection.execute(items.insert(), inserts)
    if updates:
        connection.execute(items.update().where(items.c.pk == sa.bindparam("item_pk")), updates)
    saved = SavedItems(
        created=len(inserts) - len(outdated),
        updated=len(updates),
        revised=len(outdated),
        unchanged=len(new) - len(inserts) - len(updates),
        rescored=_rescore(connection, bank, rekeyed) if rekeyed else 0,
    )
    audit.record(connection, caller, "items.save", bank=bank.id, **saved.model_dump())
    return saved


def _retire(connection: sa.Connection, pks: list[int]) -> None:
    connection.execute(items.update().where(among(connection, items.c.pk, pks)).values(current=False))


def _rescore(connection: sa.Connection, bank: Bank, pks: list[int]) -> int:
    """Mark stored choices against the new keys. Answers that came already scored name no choice, and stay."""
    fresh_start = {"rekeyed_at": now(), "status": "active", "status_reason": None}
    connection.execute(items.update().where(among(connection, items.c.pk, pks)).values(fresh_start))
    key = sa.select(items.c.answer).where(items.c.pk == responses.c.item_pk).scalar_subquery()
    outcome = sa.case((responses.c.choice == key, int(Outcome.RIGHT)), else_=int(Outcome.WRONG))
    rescore = responses.update().where(
        responses.c.sitting_pk.in_(sa.select(sittings.c.pk).where(sittings.c.bank_pk == bank.pk)),
        among(connection, responses.c.item_pk, pks),
        responses.c.choice.is_not(None),
        responses.c.outcome != outcome,
    )
    return connection.execute(rescore.values(outcome=outcome)).rowcount
