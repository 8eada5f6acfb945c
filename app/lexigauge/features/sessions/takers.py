"""Who may read and answer a session: a front-end with a key, or the holder of that session's own token."""

from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from lexigauge.db.tables.sessions import sessions
from lexigauge.features.access.caller import Caller
from lexigauge.features.access.service import authenticate
from lexigauge.features.sessions.live import LiveSession
from lexigauge.kit.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from lexigauge.kit.tokens import digest

TOKEN_PREFIX = "lgs"


@dataclass(frozen=True)
class Takers:
    """Checks secrets within one transaction, looking each key up once."""

    connection: sa.Connection
    time: datetime
    _callers: dict[str, Caller] = field(default_factory=dict)

    def admit(self, secret: str, session_id: str, session: LiveSession | None) -> LiveSession:
        if is_token(secret):
            self._check_token(secret, session)
        else:
            if secret not in self._callers:
                self._callers[secret] = authenticate(self.connection, secret)
            caller = self._callers[secret]
            caller.require("admin", "tutor")
            session = session if session and caller.may_use(session.instrument.bank.id) else None
        if session is None:
            raise NotFoundError(f'there is no session "{session_id}"')
        return session

    def _check_token(self, secret: str, session: LiveSession | None) -> None:
        given = digest(secret)
        if session and session.token_digest == given and self.time < session.token_expires_at:
            return
        valid = sa.exists().where(sessions.c.token_digest == given, sessions.c.token_expires_at > self.time)
        if self.connection.scalar(sa.select(valid)):
            raise ForbiddenError("a session's token opens only that session")
        raise UnauthenticatedError("the session's token is unknown, has expired or was revoked")


def is_token(secret: str) -> bool:
    return secret.startswith(f"{TOKEN_PREFIX}_")
