from typing import Any

from pydantic import Field

from lexigauge.features.common.schemas import MAX_INTEGER, Output, examples
from lexigauge.features.jobs.schemas import NewJob


class NewRule(NewJob):
    """Either condition starts a job. With neither, the model is retrained only on demand."""

    model_config = examples({"kind": "calibration", "bank": "english", "after_answers": 5000})

    every_hours: float | None = Field(None, ge=0.01, le=100_000, description="Skipped while a bank has no new answers")
    after_answers: int | None = Field(None, ge=1, le=MAX_INTEGER, description="New answers in the bank")


class Rule(Output):
    kind: str
    scope: str
    options: dict[str, Any] | None = Field(description="Null for the options of the active version")
    every_hours: float | None
    after_answers: int | None
