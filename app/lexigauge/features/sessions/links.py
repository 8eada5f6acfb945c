"""Personal links: one per class, bank and learner, which starts a session the first time and resumes it after that."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.learners import class_members, learners
from lexigauge.db.tables.sessions import personal_links as links
from lexigauge.db.tables.sessions import sessions
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.banks.service import get_bank
from lexigauge.features.classes.schemas import SchoolClass
from lexigauge.features.classes.service import members_of
from lexigauge.features.learners.schemas import Learner
from lexigauge.features.learners.simulated import refuse_simulated
from lexigauge.features.sessions.exposure import PACKED_PK
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.features.sessions.rules import read_rules, settle_rules
from lexigauge.features.sessions.schemas import IssuedLink, LinkStatus, NewLinks, OpenedSession
from lexigauge.features.sessions.service import begin_session, get_session
from lexigauge.features.sessions.takers import TOKEN_PREFIX
from lexigauge.kit.clock import now
from lexigauge.kit.errors import NotFoundError, UnauthenticatedError
from lexigauge.kit.tokens import digest, new_secret
from lexigauge.psychometrics.stopping import Stop

LINK_PREFIX = "lgl"
PAGE_PATH = "/t/{token}"

_STILL_MEMBER = (class_members.c.class_pk == links.c.class_pk) & (class_members.c.learner_pk == links.c.learner_pk)
_LINKS: sa.Select[Any] = sa.select(links, banks.c.id.label("bank"), learners.c.name).select_from(
    links.join(banks).join(learners).join(class_members, _STILL_MEMBER)
)


def issue_links(connection: sa.Connection, school_class: SchoolClass, bank: Bank, new: NewLinks) -> list[IssuedLink]:
    """Each replaces the learner's earlier link. It resumes their unfinished session, or else starts a new one."""
    rules = settle_rules(load_instrument(connection, bank), new, keyed_only=True)
    chosen = _chosen_members(connection, school_class, new.learners)
    if not chosen:
        return []
    refuse_simulated(connection, bank.id, among(connection, learners.c.pk, [learner.pk for learner in chosen]))
    theirs = _revoke(connection, school_class, bank, chosen)
    finished = sa.exists().where(sessions.c.pk == links.c.session_pk, sessions.c.stop != Stop.NOT_YET.value)
    connection.execute(links.update().where(theirs, finished).values(session_pk=None))

    expires_at = now() + timedelta(days=new.days)
    tokens = [(learner, new_secret(LINK_PREFIX)) for learner in chosen]
    shared = {"class_pk": school_class.pk, "bank_pk": bank.pk, "expires_at": expires_at, "rules": rules}
    insert = upsert(connection, links)
    renewed = {name: insert.excluded[name] for name in ("digest", "expires_at", "rules")}
    connection.execute(
        insert.on_conflict_do_update(index_elements=["class_pk", "bank_pk", "learner_pk"], set_=renewed),
        [shared | {"learner_pk": learner.pk, "digest": digest(token)} for learner, token in tokens],
    )
    return [
        IssuedLink(
            learner=learner.id,
            name=learner.name,
            token=token,
            path=PAGE_PATH.format(token=token),
            expires_at=expires_at,
        )
        for learner, token in tokens
    ]


def revoke_links(connection: sa.Connection, school_class: SchoolClass, bank: Bank, learner_id: str | None) -> None:
    """One learner's, or with None the whole class's. A test that is open in a browser ends with its link."""
    chosen = None if learner_id is None else _chosen_members(connection, school_class, [learner_id])
    _revoke(connection, school_class, bank, chosen)


def _chosen_members(connection: sa.Connection, school_class: SchoolClass, ids: list[str] | None) -> list[Learner]:
    members = {learner.id: learner for learner in members_of(connection, school_class)}
    try:
        return [members[learner_id] for learner_id in (members if ids is None else dict.fromkeys(ids))]
    except KeyError as missing:
        raise NotFoundError(f'the learner "{missing.args[0]}" is not in this class') from None


def _revoke(
    connection: sa.Connection, school_class: SchoolClass, bank: Bank, chosen: list[Learner] | None
) -> sa.ColumnElement[bool]:
    """Returns the condition that picks those links."""
    theirs = (links.c.class_pk == school_class.pk) & (links.c.bank_pk == bank.pk)
    if chosen is not None:
        theirs &= among(connection, links.c.learner_pk, [learner.pk for learner in chosen])
    connection.execute(links.update().where(theirs).values(digest=None))
    opened = sessions.c.pk.in_(sa.select(links.c.session_pk).where(theirs))
    connection.execute(sessions.update().where(opened).values(token_digest=None))
    return theirs


@dataclass(frozen=True)
class LinkView:
    name: str | None
    bank: Bank
    max_items: int
    session: OpenedSession | None
    """None until this very link has been opened."""


def view_link(connection: sa.Connection, secret: str) -> LinkView:
    """What a link leads to. It changes nothing, so a mail scanner that follows the link starts no test."""
    link, token = _valid_link(connection, _LINKS, secret), _session_token(secret)
    opened = sa.select(sessions.c.id).where(sessions.c.pk == link.session_pk, sessions.c.token_digest == digest(token))
    session_id = connection.scalar(opened)
    session = _resumed(connection, session_id, token) if session_id else None
    return LinkView(link.name, get_bank(connection, SYSTEM, link.bank), read_rules(link.rules).max_items, session)


def open_link(connection: sa.Connection, secret: str) -> OpenedSession:
    link, token = _valid_link(connection, _LINKS.with_for_update(of=links), secret), _session_token(secret)
    if link.session_pk is None:
        instrument = load_instrument(connection, get_bank(connection, SYSTEM, link.bank))
        opened = begin_session(connection, instrument, link.learner_pk, link.rules, token, link.expires_at)
        session_pk = sa.select(sessions.c.pk).where(sessions.c.id == opened.id).scalar_subquery()
        connection.execute(links.update().where(links.c.pk == link.pk).values(session_pk=session_pk))
        return opened
    renew = sessions.update().where(sessions.c.pk == link.session_pk).returning(sessions.c.id)
    renewed = connection.execute(renew, {"token_digest": digest(token), "token_expires_at": link.expires_at})
    return _resumed(connection, renewed.scalar_one(), token)


def _valid_link(connection: sa.Connection, query: sa.Select[Any], secret: str) -> Any:
    link = connection.execute(query.where(links.c.digest == digest(secret), links.c.expires_at > now())).first()
    if link is None:
        raise UnauthenticatedError("this link is unknown, has expired or was withdrawn; ask your teacher for a new one")
    return link


def _session_token(secret: str) -> str:
    """Derived from the link, so that opening it again, or in a second tab, does not end the first."""
    return f"{TOKEN_PREFIX}_{digest(f'session of {secret}')}"


def _resumed(connection: sa.Connection, session_id: str, token: str) -> OpenedSession:
    return OpenedSession(**dict(get_session(connection, token, session_id)), token=token)


def link_statuses(connection: sa.Connection, school_class: SchoolClass, bank: Bank) -> list[LinkStatus]:
    """Who has finished: a row for every member of the class."""
    own_link = (links.c.class_pk == school_class.pk) & (links.c.bank_pk == bank.pk)
    query = (
        sa.select(
            *learners.c["id", "name"], *links.c["digest", "expires_at"], *sessions.c["stop", "shown", "stepped_at"]
        )
        .select_from(learners.join(class_members))
        .outerjoin(links, own_link & (links.c.learner_pk == learners.c.pk))
        .outerjoin(sessions, sessions.c.pk == links.c.session_pk)
        .where(class_members.c.class_pk == school_class.pk)
    )
    time = now()
    return [_status(row, time) for row in connection.execute(query.order_by(learners.c.pk))]


def _status(row: Any, time: datetime) -> LinkStatus:
    under_way = row.stop == Stop.NOT_YET
    usable = row.expires_at is not None and row.digest is not None
    return LinkStatus(
        learner=row.id,
        name=row.name,
        link=("valid" if time < row.expires_at else "expired") if usable else "revoked" if row.expires_at else "none",
        expires_at=row.expires_at,
        progress="not_started" if row.stop is None else "in_progress" if under_way else "finished",
        answered=len(row.shown or b"") // PACKED_PK.itemsize - under_way,
        last_active_at=row.stepped_at,
    )
