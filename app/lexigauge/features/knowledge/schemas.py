from typing import Literal

from pydantic import Field

from lexigauge.features.common.schemas import Id, Input, Output, examples

MAX_LEARNERS = 10_000
MAX_TARGETS = 20_000
MAX_PAIRS = 2_000_000
MAX_SENTENCE_LENGTH = 5_000
MAX_CHARACTERS = 1_000_000
MAX_POINTS = 2_000

Source = Literal["model", "prior"]


class WordInContext(Input):
    word: str = Field(min_length=1, max_length=200, description="As it is written in the sentence")
    sentence: str | None = Field(None, max_length=MAX_SENTENCE_LENGTH, description="Without one, the word stands alone")
    start: int | None = Field(
        None, ge=0, le=MAX_SENTENCE_LENGTH, description="In code points from 0, for a word that occurs more than once"
    )


class PredictionRequest(Input):
    model_config = examples({"learners": ["ana"], "targets": [{"word": "circle", "sentence": "Planes circle it."}]})

    learners: list[Id] = Field(max_length=MAX_LEARNERS)
    targets: list[WordInContext] = Field(max_length=MAX_TARGETS, fail_fast=True)


class PredictionTable(Output):
    probabilities: list[list[float]] = Field(
        description="Of knowing the word, not of guessing it: a row per learner, a column per target"
    )
    source: Source = Field(
        description="`model`: learner tokens. `prior`: IRT ability and word difficulty, while no model is active"
    )
    version: int | None = Field(description="Of the model")


class WordLoading(Output):
    word: str
    sentence: str
    loading: float = Field(description="How far the word's logit moves with one standard deviation of the component")


class Component(Output):
    explained_variance: float = Field(description="Its share of the variance of the learner vectors")
    highest: list[WordLoading] = Field(description="The words that a high score favours most")
    lowest: list[WordLoading]


class EmbeddingPoint(Output):
    learner: str
    score: float = Field(description="On the first component")
    theta: float = Field(description="IRT ability")


class EmbeddingAnalysis(Output):
    version: int
    irt_correlation: float | None = Field(description="Pearson's, of the first component with IRT ability, at training")
    components: list[Component] = Field(description="The first is ability")
    points: list[EmbeddingPoint] = Field(description=f"The newest {MAX_POINTS:,} learners that the caller may see")
