from datetime import datetime
from typing import Any

from pydantic import Field

from lexigauge.features.common.schemas import Id, Input, Output
from lexigauge.kit.model_files import StoredFolder


class ModelVersion(Output):
    id: int = Field(validation_alias="pk")
    kind: str
    scope: str = Field(description="What the model is for: a bank's id, or a language")
    active: bool
    decision: str = Field(description="Why training did or did not make this version active")
    options: dict[str, Any]
    metrics: dict[str, Any]
    started_at: datetime
    created_at: datetime
    bank_pk: int | None = Field(exclude=True)
    replaced: int | None = Field(exclude=True)
    details: dict[str, Any] = Field(exclude=True)
    files: StoredFolder = Field(exclude=True)


class ModelChoice(Input):
    kind: Id
    scope: Id


class RolledBack(Output):
    active: ModelVersion | None = Field(description="Null when the model is back to how it was before any training")
