"""A bank's items one by one, and an admin's decisions on them."""

from typing import Annotated

from fastapi import Query, Response

from lexigauge.features.banks.items import change_item, delete_item, get_item
from lexigauge.features.banks.schemas import ItemChange
from lexigauge.features.banks.service import get_bank
from lexigauge.features.calibration.quarantine import decide
from lexigauge.features.calibration.schemas import ItemDecision
from lexigauge.features.calibration.service import analyse_item
from lexigauge.features.common.schemas import parse
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.web import charts
from lexigauge.web.rendering import url
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit

router = page_router("/admin/banks/{bank}/items")

ITEMS_ON_A_PAGE = 50


@router.get("")
def items_page(bank: str, visit: AdminVisit, find: str = "", first: Annotated[int, Query(ge=0)] = 0) -> Response:
    with visit.database.read() as connection:
        instrument = load_instrument(connection, get_bank(connection, visit.caller, bank))
    visit.typed["find"], wanted = find, find.strip().casefold()
    found = [(at, item) for at, item in enumerate(instrument.items) if wanted in f"{item.id} {item.word}".casefold()]
    end = first + ITEMS_ON_A_PAGE
    return visit.show(
        "admin/items.html",
        bank=instrument.bank,
        scale=instrument.scale,
        rows=found[first:end],
        found=len(found),
        more=url("admin", "banks", bank, "items", find=find or None, first=end) if end < len(found) else None,
    )


@router.get("/{item}")
def item_page(bank: str, item: str, visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        written, analysis = get_item(connection, found, item), analyse_item(connection, found, item)
    return visit.show("admin/item.html", bank=found, item=written, analysis=analysis, curve=charts.item_curve(analysis))


@router.post("/{item}/decision")
@refused_on(item_page)
def settle_item(bank: str, item: str, visit: AdminVisit) -> Response:
    decision = parse(ItemDecision, visit.given("decision", "reason"))
    with visit.database.write() as connection:
        found = get_bank(connection, visit.caller, bank)
        decision.reason = decision.reason or get_item(connection, found, item).status_reason
        decide(connection, visit.caller, found, item, decision)
    told = "The item is in tests again." if decision.decision == "release" else "The item is kept out of tests."
    return visit.go(url("admin", "banks", bank, "items", item), told)


@router.post("/{item}/key")
@refused_on(item_page)
def rekey_item(bank: str, item: str, visit: AdminVisit) -> Response:
    change = parse(ItemChange, {"answer": visit.typed.get("answer", "")})
    with visit.database.write() as connection:
        change_item(connection, visit.caller, get_bank(connection, visit.caller, bank), item, change)
    return visit.go(url("admin", "banks", bank, "items", item), "Saved. Stored answers are scored by this key.")


@router.post("/{item}/text")
@refused_on(item_page)
def rewrite_item(bank: str, item: str, visit: AdminVisit) -> Response:
    typed = {name: visit.typed.get(name, "").strip() or None for name in ("word", "sentence", "rank")}
    options = [line for line in visit.typed.get("options", "").split("\n") if line.strip()]
    change = parse(ItemChange, typed | {"options": options, "answer": visit.given("right").get("right")})
    with visit.database.write() as connection:
        found = get_bank(connection, visit.caller, bank)
        before = get_item(connection, found, item).revision
        afresh = change_item(connection, visit.caller, found, item, change).revision != before
    told = "Saved. The item starts afresh, with no answers." if afresh else "Saved."
    return visit.go(url("admin", "banks", bank, "items", item), told)


@router.post("/{item}/delete")
def discard_item(bank: str, item: str, visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        delete_item(connection, visit.caller, get_bank(connection, visit.caller, bank), item)
    return visit.go(url("admin", "banks", bank, "items"), "The item was deleted.")
