"""Exchanging a key for the secret in a browser's cookie, which ends by itself, at sign-out, or with the key."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from lexigauge.db.tables.sign_ins import sign_ins
from lexigauge.features.access.caller import Caller
from lexigauge.features.access.service import authenticate, caller_of_key
from lexigauge.kit.errors import ForbiddenError, UnauthenticatedError
from lexigauge.kit.tokens import digest, new_secret

LIFETIME = timedelta(hours=12)
COOKIE_PREFIX = "lgc"


def sign_in(connection: sa.Connection, key: str, time: datetime) -> str:
    caller = authenticate(connection, key)
    if caller.role not in ("admin", "teacher"):
        raise ForbiddenError(f"this is a {caller.role}'s key, which is for programs; use a teacher's or an admin's")
    connection.execute(sign_ins.delete().where(sign_ins.c.expires_at <= time))
    secret = new_secret(COOKIE_PREFIX)
    connection.execute(sign_ins.insert().values(digest=digest(secret), key_id=caller.id, expires_at=time + LIFETIME))
    return secret


def signed_in(connection: sa.Connection, secret: str, time: datetime) -> Caller:
    valid = (sign_ins.c.digest == digest(secret)) & (sign_ins.c.expires_at > time)
    key_id = connection.scalar(sa.select(sign_ins.c.key_id).where(valid))
    if key_id is None:
        raise UnauthenticatedError("you are not signed in")
    return caller_of_key(connection, key_id)


def sign_out(connection: sa.Connection, secret: str) -> None:
    connection.execute(sign_ins.delete().where(sign_ins.c.digest == digest(secret)))
