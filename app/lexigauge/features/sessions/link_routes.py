from fastapi import APIRouter

from lexigauge.features.access.dependencies import BearerSecret, Staff
from lexigauge.features.banks.service import get_bank
from lexigauge.features.classes.service import get_class
from lexigauge.features.common.dependencies import Db
from lexigauge.features.sessions import links
from lexigauge.features.sessions.schemas import IssuedLink, LinkStatus, NewLinks, OpenedSession

router = APIRouter(prefix="/v1", tags=["links"])

_CLASS_LINKS = "/banks/{bank}/classes/{class_id}/links"


@router.post(_CLASS_LINKS, status_code=201)
def issue_links(bank: str, class_id: str, new: NewLinks, caller: Staff, database: Db) -> list[IssuedLink]:
    """A personal link for each learner. It replaces their earlier one; after a finished test it starts a new test."""
    with database.write() as connection:
        school_class = get_class(connection, caller, class_id)
        return links.issue_links(connection, school_class, get_bank(connection, caller, bank), new)


@router.get(_CLASS_LINKS)
def list_links(bank: str, class_id: str, caller: Staff, database: Db) -> list[LinkStatus]:
    """Who has a link, who has begun and who has finished."""
    with database.read() as connection:
        school_class = get_class(connection, caller, class_id)
        return links.link_statuses(connection, school_class, get_bank(connection, caller, bank))


@router.delete(_CLASS_LINKS, status_code=204)
def revoke_class_links(bank: str, class_id: str, caller: Staff, database: Db) -> None:
    with database.write() as connection:
        school_class = get_class(connection, caller, class_id)
        links.revoke_links(connection, school_class, get_bank(connection, caller, bank), None)


@router.delete(_CLASS_LINKS + "/{learner}", status_code=204)
def revoke_link(bank: str, class_id: str, learner: str, caller: Staff, database: Db) -> None:
    with database.write() as connection:
        school_class = get_class(connection, caller, class_id)
        links.revoke_links(connection, school_class, get_bank(connection, caller, bank), learner)


@router.post("/links/open")
def open_link(secret: BearerSecret, database: Db) -> OpenedSession:
    """Start or resume the session of a personal link. Send the link's token in place of a key."""
    with database.write() as connection:
        return links.open_link(connection, secret)
