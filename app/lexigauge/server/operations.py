"""Liveness, readiness and metrics."""

from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from lexigauge.features.access.dependencies import Monitor
from lexigauge.features.common.dependencies import Db, Resources

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    worker: bool = Field(description="Whether a worker answers. Adaptive tests and IRT reports need none")


@router.get("/healthz")
async def check_liveness() -> Health:
    """The process is up."""
    return Health()


@router.get("/readyz")
def check_readiness(context: Resources) -> Readiness:
    """The database answers, so this process can take traffic."""
    with context.database.read() as connection:
        connection.execute(sa.select(1))
    return Readiness(worker=context.inference.reachable())


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics(request: Request, caller: Monitor, database: Db) -> bytes:
    """This process's requests, and the installation's jobs, in Prometheus's text format."""
    with database.read() as connection:
        text: bytes = request.app.state.metrics.render(connection)
    return text
