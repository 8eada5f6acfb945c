"""Route parameters that admit callers by role. Services narrow further, to the caller's classes and banks."""

from typing import Annotated, Any

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from lexigauge.features.access.caller import Caller, Role
from lexigauge.features.access.service import authenticate
from lexigauge.features.common.dependencies import Db
from lexigauge.kit.errors import UnauthenticatedError

_bearer = HTTPBearer(auto_error=False, scheme_name="key", description="An API key, or a session's own token")


async def _secret(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str:
    if credentials is None:
        raise UnauthenticatedError("send a key in the header `Authorization: Bearer KEY`")
    return credentials.credentials


BearerSecret = Annotated[str, Depends(_secret)]
"""Unchecked: for routes that authenticate inside their own transaction."""


def _admit(*roles: Role) -> Any:
    def caller_in_role(secret: BearerSecret, database: Db) -> Caller:
        # The connection goes back before the handler runs; holding it would let waiting requests drain the pool.
        with database.read() as connection:
            caller = authenticate(connection, secret)
        caller.require(*roles)
        return caller

    return Depends(caller_in_role)


Admin = Annotated[Caller, _admit("admin")]
Staff = Annotated[Caller, _admit("admin", "teacher")]
FrontEnd = Annotated[Caller, _admit("admin", "tutor")]
Monitor = Annotated[Caller, _admit("admin", "monitor")]
AnyKey = Annotated[Caller, _admit("admin", "teacher", "tutor")]
