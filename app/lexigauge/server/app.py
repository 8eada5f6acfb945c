"""The API application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from threadpoolctl import threadpool_limits

from lexigauge import __version__
from lexigauge.features.common.context import Context
from lexigauge.features.common.problems import answer_errors_as_problems
from lexigauge.inference.client import MAX_IN_FLIGHT
from lexigauge.kit.discovery import import_matching
from lexigauge.server import openapi, operations
from lexigauge.server.admission import Admission, restore_slashes
from lexigauge.server.body_limit import BodyLimit
from lexigauge.server.metrics import Metrics
from lexigauge.server.observation import Observation
from lexigauge.web.mounting import mount_pages

THREADS = MAX_IN_FLIGHT + 64


def create_app(context: Context) -> FastAPI:
    app = FastAPIOffline(
        title="Lexigauge",
        version=__version__,
        description=openapi.DESCRIPTION,
        redoc_url=None,
        static_url="/docs/static",
        lifespan=_lifespan,
        strict_content_type=False,
        dependencies=[Depends(restore_slashes)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    app.state.metrics = Metrics()
    answer_errors_as_problems(app)
    openapi.describe_errors(app)
    _add_middleware(app, context)
    app.include_router(operations.router)
    routers = [module.router for module in import_matching("lexigauge.features.*.*routes")]
    # Routers are tried in order, and most requests are answers.
    for router in sorted(routers, key=lambda router: router.prefix != "/v1/sessions"):
        app.include_router(router)
    mount_pages(app)
    return app


def _add_middleware(app: FastAPI, context: Context) -> None:
    """Innermost first."""
    app.add_middleware(BodyLimit)
    app.add_middleware(Admission, settings=context.settings)
    if origins := context.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["X-Request-Id", "Retry-After"],
        )
    app.add_middleware(Observation, metrics=app.state.metrics)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = THREADS
    # Our matrix products take microseconds, and waking a pool of threads takes milliseconds on a busy machine.
    threadpool_limits(1, user_api="blas")
    yield
