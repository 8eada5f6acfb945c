"""What happens around every request: an id, a log line, and a last answer to anything unforeseen."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexigauge.features.common.problems import problem_response
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.logs import request_id
from lexigauge.kit.tokens import new_id

log = logging.getLogger(__name__)


class RequestMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, identifier = time.perf_counter(), 0, new_id()
        request_id.set(identifier)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", identifier.encode())]
            await send(message)

        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            refusal = problem_response(InvalidInputError("the address holds a NUL character"))
            await refusal(scope, receive, send_with_id)
        else:
            await self._app(scope, receive, send_with_id)
        # The route's pattern, never the path: paths hold link tokens and learners' ids.
        route = getattr(scope.get("route"), "path", "unmatched")
        milliseconds = round(1000 * (time.perf_counter() - started), 1)
        fields = {"method": scope["method"], "route": route, "status": status, "ms": milliseconds}
        log.info("request", extra={"fields": fields})
