"""What all page routes share: their headers, and showing errors as pages."""

import inspect
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from lexigauge.features.common.problems import problem_of, problem_response
from lexigauge.kit.errors import LexigaugeError
from lexigauge.web.rendering import url
from lexigauge.web.visits import SignInNeededError, Visit

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}

View = Callable[..., Response]


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_page(request: Request) -> Response:
            request.state.is_page = True
            response = await handle(request)
            response.headers.update(HEADERS)
            return response

        return handle_page


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=PageRoute, include_in_schema=False)


def refused_on(page: View) -> Callable[[View], View]:
    """If the form is refused, show this page again with the reason and with what was typed."""
    wanted = inspect.signature(page).parameters

    def decorate(action: View) -> View:
        @wraps(action)
        def attempt(**arguments: Any) -> Response:
            try:
                return action(**arguments)
            except LexigaugeError as error:
                arguments["visit"].problem = problem_of(error)
                return page(**{name: value for name, value in arguments.items() if name in wanted})

        return attempt

    return decorate


def error_response(request: Request, error: Exception) -> Response:
    """A page for a browser, and a problem document for a program."""
    return _error_page(request, error) if _wants_page(request) else problem_response(error)


def _wants_page(request: Request) -> bool:
    if getattr(request.state, "is_page", False):
        return True
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1/")


def _error_page(request: Request, error: Exception) -> Response:
    visit = getattr(request.state, "visit", None) or Visit(request)
    if isinstance(error, SignInNeededError):
        response = visit.go(url("sign-in", next=None if visit.here in ("", "/") else visit.here))
    else:
        visit.problem = problem_of(error)
        response = visit.show("error.html")
    response.headers.update(HEADERS)
    return response
