"""What is settled before a request reaches a route: its rate, the ids in its path, and its media type."""

import time
from collections import Counter
from collections.abc import Hashable
from urllib.parse import unquote

from fastapi import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from lexigauge.features.access.service import KEY_PREFIX
from lexigauge.features.sessions.links import PAGE_PATH
from lexigauge.kit.errors import InvalidInputError, LexigaugeError, RateLimitedError
from lexigauge.kit.settings import Settings
from lexigauge.web.routing import error_response

WINDOW_SECONDS = 10
_PROBES = ("/healthz", "/readyz")
_API_KEY = f"Bearer {KEY_PREFIX}_".encode()
_LINK_PAGES = PAGE_PATH.format(token="")
_FORM = (b"content-type", b"application/x-www-form-urlencoded")
# Routing sees a decoded path, so a slash inside an id travels as a character that no path may hold.
_SLASH = "\0"


class Admission:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._window_end = 0.0
        self._requests: Counter[Hashable] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] not in _PROBES:
            try:
                self._count(scope)
                _protect_slashes(scope)
                _forgive_curl(scope)
            except LexigaugeError as refusal:
                await error_response(Request(scope), refusal)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _count(self, scope: Scope) -> None:
        if (moment := time.monotonic()) >= self._window_end:
            self._window_end = moment + WINDOW_SECONDS
            self._requests.clear()
        # One runaway browser is stopped first, so that it cannot use up what its class shares.
        if token := _learners_token(scope):
            self._spend(hash(token), self._settings.requests_per_session, "session token or link")
        self._spend((scope.get("client") or ("",))[0], self._settings.requests_per_address, "address")

    def _spend(self, sender: Hashable, limit: int, named: str) -> None:
        self._requests[sender] += 1
        if self._requests[sender] > limit:
            raise RateLimitedError(f"one {named} may send {limit:,} requests in {WINDOW_SECONDS} seconds; slow down")


def _learners_token(scope: Scope) -> bytes | str | None:
    if scope["path"].startswith(_LINK_PAGES):
        return str(scope["path"]).removeprefix(_LINK_PAGES).partition("/")[0]
    credential: bytes = next((value for name, value in scope["headers"] if name == b"authorization"), _API_KEY)
    return None if credential.startswith(_API_KEY) else credential


def _protect_slashes(scope: Scope) -> None:
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        raise InvalidInputError("the address holds a NUL character")
    raw_path = scope.get("raw_path", b"")
    if b"%2f" in raw_path.lower():
        scope["path"] = "/".join(unquote(part).replace("/", _SLASH) for part in raw_path.split(b"/"))


def _forgive_curl(scope: Scope) -> None:
    """`curl -d` calls everything a form. No REST route takes one, and a body of no stated type is read as JSON."""
    if scope["path"].startswith("/v1/") and _FORM in scope["headers"]:
        scope["headers"] = [header for header in scope["headers"] if header != _FORM]


async def restore_slashes(request: Request) -> None:
    parameters = request.path_params
    parameters.update({name: value.replace(_SLASH, "/") for name, value in parameters.items()})
