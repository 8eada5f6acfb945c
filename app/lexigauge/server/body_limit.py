"""Starlette's limit on a body's size, with its plain-text refusal turned into a problem document or a page."""

from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexigauge.features.common.dependencies import MAX_JSON_BYTES
from lexigauge.web.routing import error_response


class BodyLimit:
    """A route that takes a file raises the limit with its own `max_body_size`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, MAX_JSON_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def send_as_problem(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413 and dict(message["headers"])[b"content-type"].startswith(b"text/plain"):
                replaced = True
                await error_response(Request(scope), HTTPException(413))(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, send_as_problem)
