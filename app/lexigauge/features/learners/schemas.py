from datetime import datetime

from pydantic import Field

from lexigauge.features.common.schemas import Id, Input, Label, Output


class LearnerChange(Input):
    name: Label | None = None
    groups: dict[Label, Label] = Field(
        default_factory=dict,
        max_length=50,
        description="Groups to check items for bias against",
        examples=[{"first_language": "es"}],
    )


class NewLearner(LearnerChange):
    id: Id | None = Field(None, description="Generated when left out")


class Learner(Output):
    pk: int = Field(exclude=True)
    id: str
    name: str | None
    groups: dict[str, str]
    simulated: bool
    created_at: datetime
