from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from lexigauge.db.columns import in_utc
from lexigauge.features.banks.schemas import Option
from lexigauge.features.common.schemas import MAX_INTEGER, Id, Input, Label, Output, examples

MAX_BATCH = 10_000
_EXAMPLE = {"learner": "ana", "item": "casa", "correct": True}

OutcomeName = Literal["wrong", "right", "dont_know", "skipped", "timed_out"]
LearnerFilter = Annotated[str | None, Field(pattern=r"^[^\x00]*$", description="Only this learner's answers")]


def _plausible(time: datetime) -> datetime:
    if not 1900 <= time.year <= 2999:
        raise ValueError("the year must be from 1900 to 2999")
    return in_utc(time)


def _spelled_out(value: object) -> object:
    if isinstance(value, str) and value.replace(".", "").strip().isdigit():  # pydantic reads it as seconds since 1970
        raise ValueError("write the date like 2025-01-31 or 2025-01-31T14:30Z")
    return value


Time = Annotated[datetime, BeforeValidator(_spelled_out), AfterValidator(_plausible)]


class NewResponse(Input):
    """Give `correct`, `chosen` or `outcome`. Where several are given, they must agree."""

    model_config = examples(_EXAMPLE)

    learner: Id
    item: Id
    correct: bool | None = None
    chosen: Option | None = Field(None, description="The chosen option's text")
    outcome: OutcomeName | None = None
    answered_at: Time | None = Field(None, description="Now, when left out. Give it, and sending twice stores once")
    sitting: Label | None = Field(None, description="A name that tells apart two tests on one day")
    duration_ms: int | None = Field(None, ge=0, le=MAX_INTEGER)

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.correct, self.chosen, self.outcome) == (None, None, None):
            raise ValueError("give correct, chosen or outcome")
        if self.correct is not None and self.outcome and self.correct != (self.outcome == "right"):
            raise ValueError("correct and outcome disagree")
        return self


class NewResponses(Input):
    model_config = examples({"responses": [_EXAMPLE]})

    responses: list[NewResponse] = Field(max_length=MAX_BATCH, fail_fast=True)


class FileOptions(Input):
    date: Time | None = Field(
        None, description="When the rows that have no date were answered", examples=["2025-01-31"]
    )
    sitting: Label | None = Field(None, description="The sitting of the rows that name none")
    cells: Literal["scores", "choices"] | None = Field(
        None, description="What a wide file holds. Needed only where options such as yes and no could be scores"
    )


class Imported(Output):
    imported: int = Field(0, description="Answers stored by this request")
    already_stored: int = 0
    learners_created: int = 0
    items_created: int = 0


class ResponseQuery(BaseModel):
    learner: LearnerFilter = None
    limit: int = Field(100, ge=1, le=1000)
    after: str | None = Field(None, pattern=r"^([0-9]{1,18}-){2}[0-9]{1,9}$", description="`next` of the page before")


class StoredResponse(Output):
    learner: str
    item: str
    correct: bool | None = Field(description="Null for a skipped item")
    chosen: str | None
    outcome: OutcomeName
    answered_at: datetime | None = Field(description="Null if it was imported without a date")
    duration_ms: int | None
    sitting: str
    revision: int = Field(description="The revision of the item that was answered")
