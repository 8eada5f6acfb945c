from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin, AnyKey
from lexigauge.features.banks import items, service
from lexigauge.features.banks.schemas import Bank, BankChange, Item, ItemChange, NewBank, NewItem
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page

router = APIRouter(prefix="/v1/banks", tags=["banks"])


@router.post("", status_code=201)
def create_bank(new: NewBank, caller: Admin, database: Db) -> Bank:
    with database.write() as connection:
        return service.create_bank(connection, caller, new)


@router.get("")
def list_banks(page: Paging, caller: AnyKey, database: Db) -> Page[Bank]:
    with database.read() as connection:
        return service.list_banks(connection, caller, page)


@router.get("/{bank}")
def read_bank(bank: str, caller: AnyKey, database: Db) -> Bank:
    with database.read() as connection:
        return get_bank(connection, caller, bank)


@router.patch("/{bank}")
def change_bank(bank: str, change: BankChange, caller: Admin, database: Db) -> Bank:
    with database.write() as connection:
        return service.change_bank(connection, caller, get_bank(connection, caller, bank), change)


@router.post("/{bank}/items", status_code=201)
def create_item(bank: str, new: NewItem, caller: Admin, database: Db) -> Item:
    with database.write() as connection:
        return items.create_item(connection, caller, get_bank(connection, caller, bank), new)


@router.get("/{bank}/items")
def list_items(bank: str, page: Paging, caller: AnyKey, database: Db) -> Page[Item]:
    with database.read() as connection:
        return items.list_items(connection, get_bank(connection, caller, bank), page)


@router.get("/{bank}/items/{item}")
def get_item(bank: str, item: str, caller: AnyKey, database: Db) -> Item:
    with database.read() as connection:
        return items.get_item(connection, get_bank(connection, caller, bank), item)


@router.patch("/{bank}/items/{item}")
def change_item(bank: str, item: str, change: ItemChange, caller: Admin, database: Db) -> Item:
    """A new key rescores the stored answers. New text starts a new revision, which has no answers yet."""
    with database.write() as connection:
        return items.change_item(connection, caller, get_bank(connection, caller, bank), item, change)


@router.delete("/{bank}/items/{item}", status_code=204)
def delete_item(bank: str, item: str, caller: Admin, database: Db) -> None:
    """The item is never asked again; answers to it stay stored."""
    with database.write() as connection:
        items.delete_item(connection, caller, get_bank(connection, caller, bank), item)
