from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from lexigauge.features.common.schemas import Id, Input, Label, Output, examples

MAX_CHARACTERS = 400_000

LongText = Annotated[str, StringConstraints(max_length=MAX_CHARACTERS)]
Verdict = Literal["independent", "assisted", "too_hard"]
_VERDICT = "`independent` from 98% of the words known, `assisted` from 95%, else `too_hard`"
_SOURCE = "`model`: learner tokens. `prior`: IRT ability and the word prior, as before any `knowledge` job"
_TESTED = "False when nobody asked about has answered in this bank, so that the figures are a typical learner's"


class Audience(Input):
    """One learner, or one class."""

    learner: Id | None = None
    class_id: Id | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.learner is None) == (self.class_id is None):
            raise ValueError("give either learner or class_id")
        return self


class _ReadingRequest(Audience):
    known_words: list[Label] = Field([], max_length=5000, description="Counted as known: glossed words, further names")


class CoverageRequest(_ReadingRequest):
    model_config = examples({"learner": "ana", "text": "The planes circle the airport until the fog lifts."})

    text: LongText


class RankingRequest(_ReadingRequest):
    model_config = examples({"learner": "ana", "texts": ["The cat is on the bed.", "Erosion undermined the bluff."]})

    texts: list[LongText] = Field(min_length=1, max_length=200)


class TeachingRequest(Audience):
    model_config = examples({"learner": "ana", "limit": 10})

    limit: int = Field(20, ge=1, le=500, description="The most words, and the most hidden gaps, to list")


class Share(Output):
    coverage: float = Field(description="The expected share of running words known; a class's is its mean")
    verdict: Verdict = Field(description=_VERDICT)
    reaches_95: bool
    reaches_98: bool


class LearnerCoverage(Share):
    learner: str
    name: str | None
    tested: bool = Field(description="A learner with no answers in this bank is left out of their class's figures")


class UnknownWord(Output):
    word: str
    lemma: str
    start: int = Field(description="In characters (Unicode code points) from the start of the text")
    end: int
    probability: float = Field(description="Of knowing it here; a class's is its mean")


class WordToPreteach(Output):
    lemma: str
    occurrences: int
    gain: float = Field(description="The coverage that knowing it would add")


class Coverage(Share):
    words: int
    names: int = Field(description="Names and addresses, counted as known")
    numbers: int = Field(description="Counted as known")
    unknown_words: list[UnknownWord] = Field(description="More likely unknown than known, in the text's order")
    preteach: list[WordToPreteach] = Field(description="The unknown lemmas that cost the most coverage")
    learners: list[LearnerCoverage]
    tested: bool = Field(description=_TESTED)
    source: str = Field(description=_SOURCE)


class RankedText(Share):
    index: int = Field(description="In the request's texts")
    words: int
    unknown_lemmas: int


class Ranking(Output):
    texts: list[RankedText] = Field(description="Easiest first")
    recommended: int | None = Field(
        description="The index of the hardest text that reaches 98%, or else of the easiest if it reaches 95%"
    )
    tested: bool = Field(description=_TESTED)
    source: str = Field(description=_SOURCE)


class WordToTeach(Output):
    item: str
    word: str
    sentence: str | None
    probability: float = Field(description="Of knowing it; a class's is its mean")
    learners: list[str] = Field(description="Those who probably do not know it")


class HiddenGap(WordToTeach):
    """An atypical sense; `learners` probably do not know it, though they know the typical one."""

    typical_item: str
    typical_sentence: str | None
    typical_probability: float


class Teaching(Output):
    words: list[WordToTeach] = Field(description="The most useful first")
    hidden_gaps: list[HiddenGap] = Field(description="Those that most learners have first")
    tested: bool = Field(description=_TESTED)
    source: str = Field(description="`model`: learner tokens. `irt`: ability and the items' parameters")
