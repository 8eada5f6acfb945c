from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from lexigauge.features.common.schemas import Id, Input, Output, examples


class NewJob(Input):
    model_config = examples({"kind": "calibration", "bank": "english"})

    kind: Id = Field(description="`GET /v1/job-kinds` lists the kinds and their options")
    bank: Id | None = None
    options: dict[str, Any] | None = None


class Job(Output):
    id: str
    kind: str
    scope: str = Field(description="What the model is for: a bank's id, or a language")
    options: dict[str, Any]
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float = Field(description="From 0 to 1")
    stage: str | None
    error: str | None
    version: int | None = Field(description="The model version that it made")
    created_at: datetime
    finished_at: datetime | None


class JobKind(Output):
    kind: str
    needs_bank: bool
    options: dict[str, Any] = Field(description="A JSON Schema")
