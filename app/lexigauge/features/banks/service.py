"""Banks."""

import sqlalchemy as sa

from lexigauge.db.statements import upsert
from lexigauge.db.tables.banks import banks
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank, BankChange, NewBank
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.kit.errors import ConflictError, ForbiddenError, NotFoundError
from lexigauge.kit.tokens import new_id

_BY_ID = sa.select(banks).where(banks.c.id == sa.bindparam("id"))


def get_bank(connection: sa.Connection, caller: Caller, bank_id: str) -> Bank:
    if not caller.may_use(bank_id):
        raise ForbiddenError(f'this key is limited to other banks than "{bank_id}"')
    row = connection.execute(_BY_ID, {"id": bank_id}).first()
    if row is None:
        raise NotFoundError(f'there is no bank "{bank_id}"')
    return Bank.model_validate(row)


def list_banks(connection: sa.Connection, caller: Caller, page: PageRequest) -> Page[Bank]:
    query = sa.select(banks).where(sa.true() if caller.banks is None else banks.c.id.in_(caller.banks))
    return fetch_page(connection, query, banks.c.pk, page, Bank.model_validate)


def create_bank(connection: sa.Connection, caller: Caller, new: NewBank) -> Bank:
    insert = upsert(connection, banks).on_conflict_do_nothing().returning(banks)
    row = connection.execute(insert, new.model_dump()).first()
    if row is None:
        raise ConflictError(f'the bank "{new.id}" exists already')
    audit.record(connection, caller, "bank.create", bank=new.id)
    return Bank.model_validate(row)


def change_bank(connection: sa.Connection, caller: Caller, bank: Bank, change: BankChange) -> Bank:
    if values := change.model_dump(exclude_unset=True):
        connection.execute(banks.update().where(banks.c.pk == bank.pk).values(values))
        audit.record(connection, caller, "bank.change", bank=bank.id)
    return bank.model_copy(update=values)


def mark_changed(connection: sa.Connection, bank_pk: int) -> None:
    """Outdate every process's cached view of the bank. On PostgreSQL it also makes other changes to it wait."""
    connection.execute(banks.update().where(banks.c.pk == bank_pk).values(revision=new_id()))
