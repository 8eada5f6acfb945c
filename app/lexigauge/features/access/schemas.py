from datetime import datetime
from typing import Any, Self

from pydantic import Field, model_validator

from lexigauge.features.access.caller import Role
from lexigauge.features.common.schemas import Id, Input, Label, Output, examples


class NewKey(Input):
    model_config = examples({"role": "tutor", "name": "Reading app", "banks": ["english"]})

    role: Role
    name: Label | None = Field(None, description="Whose key it is, or what it is for")
    teacher: Id | None = Field(None, description="Give an earlier key's `teacher` to take over its classes")
    banks: list[Id] | None = Field(None, min_length=1, max_length=1000, description="Limits the key to these banks")

    @model_validator(mode="after")
    def _fits_role(self) -> Self:
        if self.teacher and self.role != "teacher":
            raise ValueError("only a teacher's key takes `teacher`")
        if self.banks and self.role not in ("teacher", "tutor"):
            raise ValueError("only a teacher's or a tutor's key can be limited to banks")
        return self


class Key(Output):
    id: str
    role: Role
    name: str | None
    teacher: str | None
    banks: list[str] | None
    created_at: datetime
    revoked_at: datetime | None


class IssuedKey(Key):
    key: str = Field(description="The secret. It is shown this once; only its hash is stored")


class AuditEvent(Output):
    created_at: datetime
    actor: str = Field(description='A key\'s id, "command line" or "system"')
    action: str
    subject: dict[str, Any]
