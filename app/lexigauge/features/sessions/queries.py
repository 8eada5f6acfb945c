"""Reading and writing sessions, many at a time, with statements that are built once."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.responses import responses
from lexigauge.db.tables.sessions import sessions
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.banks.service import get_bank
from lexigauge.features.sessions.exposure import PACKED_PK
from lexigauge.features.sessions.instruments import Instrument, items_by_pk, load_instrument_version
from lexigauge.features.sessions.live import Given, LiveSession
from lexigauge.psychometrics.scoring import Ability
from lexigauge.psychometrics.stopping import Stop

_SESSIONS = (
    sa.select(sessions, banks.c.id.label("bank"))
    .join(banks)
    .where(sessions.c.id.in_(sa.bindparam("ids", expanding=True)))
)
# Every process locks in the same order, so none waits for another in a circle.
_SESSIONS_LOCKED = _SESSIONS.order_by(sessions.c.pk).with_for_update(of=sessions, key_share=True)
_GIVEN = sa.select(*responses.c["sitting_pk", "item_pk", "outcome", "choice"]).where(
    responses.c.sitting_pk.in_(sa.bindparam("sittings", expanding=True))
)
_STEP = sessions.update().where(sessions.c.id == sa.bindparam("session"))


def load_sessions(connection: sa.Connection, ids: Collection[str], *, lock: bool = False) -> dict[str, LiveSession]:
    rows = connection.execute(_SESSIONS_LOCKED if lock else _SESSIONS, {"ids": list(ids)}).all()
    given: dict[int, dict[int, Given]] = defaultdict(dict)
    stored = connection.execute(_GIVEN, {"sittings": [row.sitting_pk for row in rows]}).all()
    for sitting_pk, item_pk, outcome, choice in stored:
        given[sitting_pk][item_pk] = Given(outcome, choice)
    instruments = {
        (bank, version): load_instrument_version(connection, get_bank(connection, SYSTEM, bank), version)
        for bank, version in {(row.bank, row.version) for row in rows}
    }
    return {row.id: _live(connection, row, instruments[row.bank, row.version], given[row.sitting_pk]) for row in rows}


def _live(connection: sa.Connection, row: Any, instrument: Instrument, given: dict[int, Given]) -> LiveSession:
    pks, position = np.frombuffer(row.shown, PACKED_PK).tolist(), instrument.scale.position
    retired = items_by_pk(connection, {pk for pk in pks if pk not in position})
    return LiveSession(
        id=row.id,
        sitting_pk=row.sitting_pk,
        instrument=instrument,
        stored_rules=row.rules,
        shuffle_key=row.shuffle_key,
        previous=None if row.previous_theta is None else Ability(row.previous_theta, row.previous_se),
        seen=np.frombuffer(row.seen, PACKED_PK),
        stepped_at=row.stepped_at,
        token_digest=row.token_digest,
        token_expires_at=row.token_expires_at,
        stop=Stop(row.stop),
        shown=[retired.get(pk) or instrument.items[position[pk]] for pk in pks],
        given=given,
    )


def insert_session(connection: sa.Connection, session: LiveSession) -> None:
    previous_theta, previous_se = session.previous or (None, None)
    values = {
        "id": session.id,
        "sitting_pk": session.sitting_pk,
        "bank_pk": session.instrument.bank.pk,
        "token_digest": session.token_digest,
        "token_expires_at": session.token_expires_at,
        "version": session.instrument.scale.version_id,
        "rules": session.stored_rules,
        "shuffle_key": session.shuffle_key,
        "previous_theta": previous_theta,
        "previous_se": previous_se,
        "seen": session.seen.astype(PACKED_PK).tobytes(),
    }
    connection.execute(sessions.insert(), values | _progress(session))


def save_progress(connection: sa.Connection, stepped: Iterable[LiveSession]) -> None:
    connection.execute(_STEP, [{"session": session.id} | _progress(session) for session in stepped])


def _progress(session: LiveSession) -> dict[str, Any]:
    shown = np.array([item.pk for item in session.shown], dtype=PACKED_PK)
    return {"shown": shown.tobytes(), "stop": session.stop.value, "stepped_at": session.stepped_at}
