from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from lexigauge.features.classes.schemas import MAX_CLASS_SIZE
from lexigauge.features.common.schemas import MAX_INTEGER, Id, Input, Label, Output, examples

MAX_TEST_LENGTH = 2000

StopReason = Literal["precision", "length", "bank_exhausted", "decision"]


class ContentBlueprint(Input):
    by: Literal["tag", "band", "sense"] = Field("tag", description='Band "1" is ranks 1 to 1,000, and so on')
    shares: dict[Label, Annotated[float, Field(ge=0.001, le=1)]] = Field(min_length=1, max_length=100)


class SessionOptions(Input):
    max_items: int | None = Field(None, ge=1, le=MAX_TEST_LENGTH, description="Given alone, it fixes the test's length")
    target_se: float | None = Field(None, ge=0, le=100, description="Stop once the standard error is this small")
    cut_score: float | None = Field(None, ge=-20, le=20, description="Stop once ability is clearly above or below it")
    blueprint: ContentBlueprint | None = None
    max_exposure: float | None = Field(
        None, ge=0.01, le=1, description="The share of sessions that may show an item; by default scaled to the bank"
    )
    seconds_per_item: int | None = Field(None, ge=1, le=3600, description="A later answer is stored as timed out")


class NewSession(SessionOptions):
    model_config = examples({"bank": "english", "learner": "ana", "max_items": 30})

    bank: Id
    learner: Id = Field(description="Created if unknown")


class Answer(Input):
    model_config = examples({"item": "circle-noun", "choice": 2})

    item: Id
    choice: int | None = Field(
        None, ge=0, le=100, strict=True, description='Index into the options as shown; null for "I don\'t know"'
    )
    correct: bool | None = Field(None, description="Where the front-end scores; needs an API key")
    unanswered: Literal["skipped", "timed_out"] | None = Field(None, description='Scored like "I don\'t know"')
    duration_ms: int | None = Field(
        None, ge=0, le=MAX_INTEGER, description="Taken only from an API key; otherwise the server's clock is used"
    )

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        given = 3 - (self.choice, self.correct, self.unanswered).count(None)
        if given > 1 or not (given or "choice" in self.model_fields_set):
            raise ValueError('give one of choice (null for "I don\'t know"), correct and unanswered')
        return self


class AbilityEstimate(Output):
    theta: float
    se: float


class BandMastery(Output):
    model_config = ConfigDict(frozen=True)

    first_rank: int
    last_rank: int
    known: float = Field(description="The share of the band's lemmas that is known")


class VocabularySize(Output):
    estimate: int = Field(description="Lemmas known, lucky guesses left out")
    low: int = Field(description="With `high`, a 90% interval")
    high: int
    out_of: int
    cefr: str | None = Field(description="Indicative, and for English only (Milton and Alexiou 2009)")
    bands: list[BandMastery]


class ShownItem(Output):
    id: str
    word: str | None
    sentence: str | None
    start: int | None = Field(description="Where the word starts in the sentence, in characters")
    options: list[str]


class WordToLearn(Output):
    word: str
    sentence: str | None
    start: int | None
    meaning: str | None = Field(description="The right option; never given to a session's own token")


class Decision(Output):
    cut_score: float
    passed: bool
    probability_above: float


class SessionResult(Output):
    vocabulary_size: VocabularySize | None
    decision: Decision | None
    words_to_learn: list[WordToLearn] = Field(description="Missed in this session, easiest first")


class SessionState(Output):
    id: str
    state: Literal["active", "finished"]
    item: ShownItem | None
    ability: AbilityEstimate
    answered: int
    max_items: int
    seconds_per_item: int | None
    provisional: bool = Field(description="Whether the result rests on items that real answers have not calibrated")
    stop_reason: StopReason | None
    result: SessionResult | None


class OpenedSession(SessionState):
    token: str = Field(description="For the learner's browser: it reads and answers this session and nothing else")


class NewLinks(SessionOptions):
    model_config = examples({"days": 7, "max_items": 30})

    learners: list[Id] | None = Field(None, max_length=MAX_CLASS_SIZE, description="By default the whole class")
    days: int = Field(14, ge=1, le=366, description="How long the links last")


class IssuedLink(Output):
    learner: str
    name: str | None
    token: str = Field(description="Shown only this once")
    path: str = Field(description="The learner's page; put the server's address before it")
    expires_at: datetime


class LinkStatus(Output):
    learner: str
    name: str | None
    link: Literal["none", "valid", "expired", "revoked"]
    expires_at: datetime | None
    progress: Literal["not_started", "in_progress", "finished"]
    answered: int
    last_active_at: datetime | None
