import unicodedata
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictInt, StringConstraints, model_validator

from lexigauge.features.common.schemas import Id, Input, Output, examples
from lexigauge.features.responses.schemas import Time

MAX_PASSAGE = 20_000
MAX_STATEMENT = 500
MAX_STATEMENTS = 26


def _within(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        if len(unicodedata.normalize("NFC", text)) > limit:
            raise ValueError(f"the text is longer than the limit of {limit:,} characters; shorten it")
        return text

    return AfterValidator(check)


# Decomposed Hangul takes up to three code points a character.
PassageText = Annotated[str, StringConstraints(max_length=3 * MAX_PASSAGE), _within(MAX_PASSAGE)]
Statement = Annotated[str, StringConstraints(max_length=3 * MAX_STATEMENT), _within(MAX_STATEMENT)]
Statements = Annotated[list[Statement], Field(min_length=1, max_length=MAX_STATEMENTS)]
Key = StrictInt | Annotated[list[StrictBool], Field(max_length=MAX_STATEMENTS)]
_KEY = "The index of the right option, from 0, or whether each statement is true"

_EXAMPLE = {
    "passage": "수달은 주로 밤에 움직인다. 하천의 물이 맑아지자 수달이 도심으로 돌아왔다.",
    "statements": ["수달은 주로 낮에 활동한다.", "수질이 좋아져서 수달이 돌아왔다."],
    "question": "윗글의 내용과 일치하는 것은?",
}


def _check_fits(name: str, value: int | list[bool] | list[bool | None] | None, count: int) -> None:
    if isinstance(value, int) and not 0 <= value < count:
        raise ValueError(f"{name}: {value} names no statement; count from 0 to {count - 1}")
    if isinstance(value, list) and len(value) != count:
        raise ValueError(f"{name}: there are {len(value)} values for {count} statements; give one for each")


class ScoreRequest(Input):
    model_config = examples(_EXAMPLE)

    passage: PassageText
    statements: Statements
    question: PassageText | None = Field(None, description="The stem, which a <보기> may follow")
    box: PassageText | None = Field(None, description="The text of the question's <보기>")
    wanted: StrictBool | None = Field(
        None, description="Whether to answer with the true option, whatever the stem says"
    )
    key: Key | None = Field(None, description=f"{_KEY}. The answer then says where the model disagrees")

    @model_validator(mode="after")
    def _key_fits(self) -> Self:
        _check_fits("key", self.key, len(self.statements))
        return self


class Evidence(Output):
    text: str
    start: int = Field(description="In code points of the text as it was sent")
    end: int


class JudgedStatement(Output):
    probability: float = Field(description="That it is true, if true and false were equally likely beforehand")
    verdict: bool
    evidence: list[Evidence] = Field(description="Sentences of the passage, closest first")
    box_evidence: list[Evidence] = Field(description="Sentences of `box`, or of the <보기> within `question`")


class Disagreement(Output):
    statement: int
    keyed: bool = Field(description="Whether the key makes the statement true")
    probability: float
    message: str


class Figure(Output):
    name: str
    value: float
    low: float = Field(description="Of a 95% interval")
    high: float
    baseline: float = Field(description="What guessing, or always answering true, gets")


class Accuracy(Output):
    model: str
    version: int | None = Field(description="The trained version in use, if there is one")
    measured_on: str | None = Field(description="Null if this model has not been measured")
    figures: list[Figure]
    notice: str


class PassageScore(Output):
    statements: list[JudgedStatement]
    answer: int | None = Field(description="An index into `statements`")
    wanted: bool | None = Field(description="Whether the true option was looked for")
    reason: str | None = Field(description="Why there is no answer")
    warnings: list[str]
    disagreements: list[Disagreement] | None = Field(description="Null if no key was given, or it cannot be checked")
    accuracy: Accuracy


class Recording(Input):
    bank: Id
    learner: Id
    item: Id = Field(description="The question's id in the bank; judged statements become `ID-1`, `ID-2`, ...")
    answered_at: Time | None = Field(None, description="Now, when left out. Give it, and sending twice stores once")


class MarkRequest(Input):
    model_config = examples({"statements": _EXAMPLE["statements"], "key": 1, "choice": 0})

    statements: Statements
    key: Key = Field(description=_KEY)
    choice: StrictInt | None = Field(None, description='The option that the learner chose; null for "I don\'t know"')
    judgements: list[StrictBool | None] | None = Field(
        None,
        max_length=MAX_STATEMENTS,
        description="The learner's verdict on each statement; null for \"I don't know\"",
    )
    question: PassageText | None = None
    wanted: StrictBool | None = Field(
        None, description="Whether the keyed option is the true one; else read from the stem"
    )
    record: Recording | None = Field(None, description="Store the marks as responses")

    @model_validator(mode="after")
    def _one_kind_of_answer(self) -> Self:
        chose = "choice" in self.model_fields_set if self.judgements is None else self.choice is not None
        if chose == (self.judgements is not None):
            raise ValueError("give either `choice` or `judgements`")
        if chose and isinstance(self.key, list):
            raise ValueError("key: to mark a choice, give the index of the right option")
        for name in ("key", "choice", "judgements"):
            _check_fits(name, getattr(self, name), len(self.statements))
        return self


class Mark(Output):
    outcome: Literal["right", "wrong", "dont_know"]
    item: str | None = Field(description="Where it was recorded")


class Marks(Output):
    marks: list[Mark] = Field(description="One for a choice, or one for each statement")
    right: int
    recorded: int = Field(description="Responses stored by this call")


class StoredPassage(Output):
    id: str
    text: str
    statements: int
    created_at: datetime


class ImportedPassages(Output):
    passages: int
    new_passages: int
    statements: int


class ImportedSynonyms(Output):
    sets: int
