"""Starting and resuming sessions."""

from datetime import datetime, timedelta

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.responses import sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.service import get_bank
from lexigauge.features.learners.service import ensure_learners
from lexigauge.features.learners.simulated import refuse_simulated
from lexigauge.features.sessions.abilities import load_history, score_history
from lexigauge.features.sessions.exposure import current_exposure
from lexigauge.features.sessions.instruments import Instrument, load_instrument
from lexigauge.features.sessions.live import LiveSession
from lexigauge.features.sessions.queries import insert_session, load_sessions
from lexigauge.features.sessions.rules import settle_rules
from lexigauge.features.sessions.schemas import NewSession, OpenedSession, SessionState
from lexigauge.features.sessions.takers import TOKEN_PREFIX, Takers, is_token
from lexigauge.features.sessions.views import state_of
from lexigauge.kit.clock import now
from lexigauge.kit.tokens import digest, new_id, new_secret
from lexigauge.psychometrics.adaptive import NOTHING_SEEN
from lexigauge.psychometrics.scoring import Ability, Integers

TOKEN_LIFETIME = timedelta(days=7)
RECENTLY = timedelta(days=30)

_HAS_SITTINGS = sa.select(
    sa.exists().where(
        sittings.c.bank_pk == sa.bindparam("bank_pk"), sittings.c.learner_pk == sa.bindparam("learner_pk")
    )
)
_NEW_SITTING = sittings.insert().returning(sittings.c.pk)


def start_session(connection: sa.Connection, caller: Caller, new: NewSession) -> OpenedSession:
    instrument = load_instrument(connection, get_bank(connection, caller, new.bank))
    rules = settle_rules(instrument, new)
    learner_pk = ensure_learners(connection, caller, [new.learner])[new.learner]
    refuse_simulated(connection, new.bank, learners.c.pk == learner_pk)
    return begin_session(connection, instrument, learner_pk, rules, new_secret(TOKEN_PREFIX), now() + TOKEN_LIFETIME)


def begin_session(
    connection: sa.Connection, instrument: Instrument, learner_pk: int, rules: str, token: str, expires_at: datetime
) -> OpenedSession:
    time = now()
    previous, seen = _learners_past(connection, instrument, learner_pk, time)
    sitting = {"bank_pk": instrument.bank.pk, "learner_pk": learner_pk, "started_at": time}
    session = LiveSession(
        id=new_id(),
        sitting_pk=connection.execute(_NEW_SITTING, sitting).scalar_one(),
        instrument=instrument,
        stored_rules=rules,
        shuffle_key=new_id(),
        previous=previous,
        seen=seen,
        stepped_at=time,
        token_digest=digest(token),
        token_expires_at=expires_at,
    )
    exposure = current_exposure(connection, instrument, time)
    exposure.sessions += 1
    ability = session.advance(exposure, np.random.default_rng(), time)
    insert_session(connection, session)
    return OpenedSession(**dict(state_of(session, ability, with_meanings=False)), token=token)


def _learners_past(
    connection: sa.Connection, instrument: Instrument, learner_pk: int, time: datetime
) -> tuple[Ability | None, Integers]:
    """Their ability at their last sitting, set aside or not, and the items that they met recently."""
    if not connection.scalar(_HAS_SITTINGS, {"bank_pk": instrument.bank.pk, "learner_pk": learner_pk}):
        return None, NOTHING_SEEN
    history = load_history(connection, instrument.bank, [learner_pk])
    earlier = score_history(instrument, history).get(learner_pk)
    return earlier[-1].ability if earlier else None, history.items_since(time - RECENTLY)


def get_session(connection: sa.Connection, secret: str, session_id: str) -> SessionState:
    """`secret` is an API key or the session's token."""
    found = load_sessions(connection, [session_id]).get(session_id)
    session = Takers(connection, now()).admit(secret, session_id, found)
    return state_of(session, session.ability(), with_meanings=not is_token(secret))
