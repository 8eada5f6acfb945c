"""Handing out personal links, and seeing who has finished."""

import ipaddress
from collections.abc import Sequence

import polars as pl
import segno
from fastapi import Response
from markupsafe import Markup
from pydantic import Field, Json

from lexigauge.features.classes.schemas import MAX_CLASS_SIZE
from lexigauge.features.classes.service import get_class
from lexigauge.features.common.downloads import download
from lexigauge.features.common.schemas import Input, parse
from lexigauge.features.sessions import links
from lexigauge.features.sessions.schemas import LinkStatus, NewLinks
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.tables import Format
from lexigauge.web.classrooms import open_classroom
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import StaffVisit, Visit

router = page_router("/classes/{class_id}/links")

MOST_QR_CODES = 300


class ShownLinks(Input):
    """Only their hashes are stored, so the page that shows them sends them back to have them as a file."""

    rows: Json[list[tuple[str, str]]] = Field(max_length=MAX_CLASS_SIZE)


@router.get("")
def links_page(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        room = open_classroom(connection, visit, class_id)
        statuses = links.link_statuses(connection, room.school_class, room.bank)
    return visit.show("links.html", room=room, statuses=statuses, waiting=len(_without_link(statuses)))


@router.post("")
@refused_on(links_page)
def make_links(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        room = open_classroom(connection, visit, class_id)
        chosen = _chosen(visit, links.link_statuses(connection, room.school_class, room.bank))
        new = parse(NewLinks, visit.given("days", "max_items") | {"learners": chosen})
        issued = links.issue_links(connection, room.school_class, room.bank, new)
    if not issued:
        raise ConflictError("nobody in this class is waiting for a link")
    rows = [(link.name or link.learner, visit.origin + link.path) for link in issued]
    codes = [_qr_code(address) if len(rows) <= MOST_QR_CODES else "" for _, address in rows]
    only_here = _is_loopback(visit.request.url.hostname or "")
    return visit.show(
        "issued_links.html", room=room, rows=rows, codes=codes, expires_at=issued[0].expires_at, only_here=only_here
    )


def _chosen(visit: Visit, statuses: Sequence[LinkStatus]) -> list[str] | None:
    if "learner" in visit.typed:
        return [visit.typed["learner"]]
    return None if visit.typed.get("who") == "everyone" else _without_link(statuses)


def _without_link(statuses: Sequence[LinkStatus]) -> list[str]:
    return [status.learner for status in statuses if status.link != "valid" and status.progress != "finished"]


def _qr_code(address: str) -> Markup:
    # Trying all eight masks for the best would take most of the page's time.
    return Markup(segno.make_qr(address, mask=2).svg_inline(omitsize=True, border=4))


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


@router.post("/download")
def download_links(class_id: str, visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        school_class = get_class(connection, visit.caller, class_id)
    rows = parse(ShownLinks, visit.given("rows")).rows
    table = pl.DataFrame(rows, {"name": pl.String, "link": pl.String}, orient="row")
    return download(table, Format.CSV, f"{school_class.name} links")


@router.post("/withdraw")
@refused_on(links_page)
def withdraw_links(class_id: str, visit: StaffVisit) -> Response:
    learner = visit.typed.get("learner")
    with visit.database.write() as connection:
        room = open_classroom(connection, visit, class_id)
        links.revoke_links(connection, room.school_class, room.bank, learner)
    return visit.go(room.url("links"), "The link was withdrawn." if learner else "All links were withdrawn.")
