"""Adding the pages to the API application."""

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from lexigauge.kit.discovery import import_matching
from lexigauge.web.rendering import STATIC_FOLDER
from lexigauge.web.routing import error_response


def mount_pages(app: FastAPI) -> None:
    """Call it once the REST routes and their error handlers are in place."""
    for module in import_matching("lexigauge.web.pages.*"):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=STATIC_FOLDER))

    async def handle(request: Request, error: Exception) -> Response:
        return error_response(request, error)

    app.exception_handlers.update(dict.fromkeys(app.exception_handlers, handle))
