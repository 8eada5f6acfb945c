"""Liveness and readiness."""

from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter
from pydantic import BaseModel, Field

from lexigauge.features.common.dependencies import Resources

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
