import math
from datetime import date, datetime
from itertools import islice
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from lexigauge.features.common.schemas import Id, Input, Language, Output, examples
from lexigauge.kit.words import split_words
from lexigauge.ml.essay_order.corpus import Evidence

FEWEST_WORDS = 10
MOST_CHARACTERS = 100_000
MOST_CHARACTERS_PER_REQUEST = 500_000
CEFR_LEVELS = ("A1", "A1+", "A2", "A2+", "B1", "B1+", "B2", "B2+", "C1", "C1+", "C2", "C2+")

_EXAMPLES = [
    "Cuando era niña, siempre esperaba que mis abuelos nos llevaran al mar, aunque nunca aprendí a nadar.",
    "Me gusta la playa. La playa es muy bonito. Yo voy con mi familia.",
]
_SPACED_WORD = regex.compile(r"\p{L}\S*")
_HEAP_OF_ACCENTS = regex.compile(r"(?:\p{M}[\u00ad\ufeff]*+){31}")


def _readable(text: str) -> str:
    if _HEAP_OF_ACCENTS.search(text):  # no language has one, and normalising it takes quadratic time
        raise ValueError("the text has more than 30 accents on one letter")
    # The first count stops early. The second is for scripts without spaces, where a word has about two characters.
    if len(list(islice(_SPACED_WORD.finditer(text), FEWEST_WORDS))) < FEWEST_WORDS:
        words = [word for word in split_words(text[:2000], "zh") if word.text[0].isalpha()]
        if len(words) < FEWEST_WORDS:
            raise ValueError(f"the text is too short to judge; an essay needs at least {FEWEST_WORDS} words")
    return text


def _level(value: Any) -> Any:
    """One spelling for each level: "b1" gives "B1", and 3.0 gives "3"."""
    spelled = str(value).strip().upper()
    if spelled in CEFR_LEVELS:
        return spelled
    try:
        number = float(spelled)
    except ValueError:
        number = math.nan
    if not abs(number) <= 1e6:
        raise ValueError("a level is a number such as 3, or a CEFR level from A1 to C2")
    return f"{number:.10g}"


EssayText = Annotated[str, StringConstraints(max_length=MOST_CHARACTERS), AfterValidator(_readable)]
EssayLanguage = Annotated[Language, AfterValidator(lambda tag: tag.partition("-")[0])]
"""Without its region or script: essays in `es-MX` and in `es` share one model."""
Level = Annotated[str, BeforeValidator(_level, json_schema_input_type=str | float)]
Prompt = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class NewEssay(Input):
    model_config = examples({"language": "es", "text": _EXAMPLES[1], "learner": "learner-1", "written": "2025-03-14"})

    language: EssayLanguage
    text: EssayText
    learner: Id | None = None
    written: date | None = None
    prompt: Prompt | None = Field(None, description="The task's name or wording; spell one task one way")
    level: Level | None = Field(None, description="A number, higher being better, or a CEFR level")

    @model_validator(mode="after")
    def _has_an_order(self) -> Self:
        if self.level is None and (self.learner is None or self.written is None):
            raise ValueError('give the essay a "learner" and the date "written", or else a "level"')
        return self


class StoredEssay(Output):
    id: str
    learner: str | None
    language: str
    written: date | None
    prompt: str | None
    level: str | None
    text: str
    created_at: datetime


class EssaysImported(Output):
    imported: int = Field(description="Essays that were not stored before")
    repeated: int = Field(description="Rows whose learner, date and text were; their prompt and level are updated")


class OrderRequest(Input):
    model_config = examples({"language": "es", "essays": _EXAMPLES})

    language: EssayLanguage
    essays: list[EssayText] = Field(min_length=2, max_length=50)

    @model_validator(mode="after")
    def _within_the_limit(self) -> Self:
        if sum(map(len, self.essays)) > MOST_CHARACTERS_PER_REQUEST:
            raise ValueError(f"the essays have more than {MOST_CHARACTERS_PER_REQUEST:,} characters in all; send fewer")
        return self


class EssayProfile(Output):
    length: int = Field(description="Words")
    word_variety: float = Field(description="The share of distinct words in each run of 50")
    word_rarity: float | None = Field(description="The share of words that are rare; null with no frequency list")
    sentence_length: float = Field(description="Words per sentence")


class Change(Output):
    measure: Literal["length", "word_variety", "word_rarity", "sentence_length"]
    before: float
    after: float
    direction: Literal["up", "down", "same"]
    description: str


class Step(Output):
    """From one essay to the next in the order."""

    earlier: int
    later: int
    probability: float = Field(description="That these two are this way round")
    toss_up: bool
    changes: list[Change]


class EssayOrder(Output):
    order: list[int] = Field(description="Indices of the essays as sent, earliest first")
    probability: float = Field(description="That this whole order is the true one")
    toss_up: bool = Field(description="Whether any two neighbours in the order could about as well be swapped")
    summary: str
    scores: list[float] = Field(description="For each essay as sent: P(a before b) = sigmoid(score b - score a)")
    profiles: list[EssayProfile] = Field(description="For each essay as sent")
    steps: list[Step]
    changes: list[Change] = Field(description="From the earliest essay to the latest")
    learned: Evidence = Field(description="`level` if the model learned from levels alone, and so ranks by level")
    version: int | None = Field(description="The model's version; null for the shipped model")


class WritingPoint(Output):
    essay: str
    written: date
    prompt: str | None
    level: str | None
    score: float | None = Field(description="Null until the essay is scored")
    profile: EssayProfile | None


class WritingHistory(Output):
    """A learner's dated essays in one language. All the scores come from one model, so they compare."""

    language: str
    essays: list[WritingPoint] = Field(description="Earliest first")
    learned: Evidence | None
    has_model: bool = Field(description="False if the language has no model yet, so that nothing can be scored")
    pending: int = Field(description="Essays without a score")
    outdated: bool = Field(description="Whether the scores come from a model that has since been replaced")
