"""The API application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI

from lexigauge import __version__
from lexigauge.features.common.context import Context
from lexigauge.features.common.dependencies import MAX_JSON_BYTES
from lexigauge.features.common.problems import answer_errors_as_problems
from lexigauge.inference.client import MAX_IN_FLIGHT
from lexigauge.kit.discovery import import_matching
from lexigauge.server import health
from lexigauge.server.requests import RequestMiddleware

THREADS = MAX_IN_FLIGHT + 64


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="Lexigauge",
        version=__version__,
        lifespan=_lifespan,
        max_body_size=MAX_JSON_BYTES,
        strict_content_type=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    answer_errors_as_problems(app)
    app.add_middleware(RequestMiddleware)
    app.include_router(health.router)
    for module in import_matching("lexigauge.features.*.*routes"):
        app.include_router(module.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = THREADS
    yield
