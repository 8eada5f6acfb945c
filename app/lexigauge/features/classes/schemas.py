from datetime import datetime

from pydantic import Field

from lexigauge.features.common.schemas import Id, Input, Label, Output, examples

MAX_CLASS_SIZE = 5000


class Members(Input):
    learners: list[Id] = Field([], max_length=MAX_CLASS_SIZE, description="Ids of learners that exist")
    names: list[Label] = Field([], max_length=MAX_CLASS_SIZE, description="A new learner is made for each name")


class NewClass(Members):
    model_config = examples({"name": "Year 9", "names": ["Learner One", "Learner Two"]})

    id: Id | None = Field(None, description="Generated when left out")
    name: Label | None = Field(None, description="The id when left out")
    teacher: Id | None = Field(None, description="The `teacher` of a key. A teacher's new class is always their own")


class ClassChange(Input):
    name: Label | None = None
    teacher: Id | None = None


class SchoolClass(Output):
    pk: int = Field(exclude=True)
    id: str
    name: str
    teacher: str | None
    simulated: bool
    size: int
    created_at: datetime
