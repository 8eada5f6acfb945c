"""Issuing, checking and revoking API keys."""

import sqlalchemy as sa

from lexigauge.db.tables.access import api_keys
from lexigauge.features.access import audit
from lexigauge.features.access.caller import SYSTEM, Caller
from lexigauge.features.access.schemas import IssuedKey, Key, NewKey
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.kit.clock import now
from lexigauge.kit.errors import NotFoundError, UnauthenticatedError
from lexigauge.kit.tokens import digest, new_id, new_secret

KEY_PREFIX = "lgk"

_VALID_KEYS = sa.select(*api_keys.c["id", "role", "teacher", "banks"]).where(api_keys.c.revoked_at.is_(None))
_BY_DIGEST = _VALID_KEYS.where(api_keys.c.digest == sa.bindparam("value"))
_BY_ID = _VALID_KEYS.where(api_keys.c.id == sa.bindparam("value"))


def authenticate(connection: sa.Connection, secret: str) -> Caller:
    return _caller(connection, _BY_DIGEST, digest(secret))


def caller_of_key(connection: sa.Connection, key_id: str) -> Caller:
    """For credentials that stand in for a key, which must end when it is revoked."""
    return _caller(connection, _BY_ID, key_id)


def _caller(connection: sa.Connection, query: sa.Executable, value: str) -> Caller:
    row = connection.execute(query, {"value": value}).first()
    if row is None:
        raise UnauthenticatedError("the key is unknown or was revoked")
    return Caller(row.id, row.role, row.teacher, None if row.banks is None else frozenset(row.banks))


def create_key(connection: sa.Connection, caller: Caller, new: NewKey) -> IssuedKey:
    key_id, secret = new_id(), new_secret(KEY_PREFIX)
    values = new.model_dump() | {"id": key_id, "digest": digest(secret)}
    if new.role == "teacher":
        values["teacher"] = new.teacher or key_id
    row = connection.execute(api_keys.insert().values(values).returning(api_keys)).one()
    audit.record(connection, caller, "key.create", key=key_id, role=new.role)
    return IssuedKey.model_validate(row._asdict() | {"key": secret})


def create_first_key(connection: sa.Connection) -> IssuedKey | None:
    """An admin key, if no key was ever made."""
    if connection.scalar(sa.select(api_keys.c.pk).limit(1)):
        return None
    return create_key(connection, SYSTEM, NewKey(role="admin", name="first start"))


def list_keys(connection: sa.Connection, page: PageRequest) -> Page[Key]:
    return fetch_page(connection, sa.select(api_keys), api_keys.c.pk, page, Key.model_validate)


def revoke_key(connection: sa.Connection, caller: Caller, key_id: str) -> None:
    revoked_at = sa.func.coalesce(api_keys.c.revoked_at, sa.literal(now(), api_keys.c.revoked_at.type))
    if not connection.execute(api_keys.update().where(api_keys.c.id == key_id).values(revoked_at=revoked_at)).rowcount:
        raise NotFoundError(f'there is no key with the id "{key_id}"')
    audit.record(connection, caller, "key.revoke", key=key_id)
