from datetime import datetime

from pydantic import Field

from lexigauge.features.common.schemas import Output
from lexigauge.features.essays.schemas import WritingHistory
from lexigauge.features.sessions.schemas import AbilityEstimate, BandMastery, VocabularySize
from lexigauge.psychometrics.person_fit import Doubt


class EmbeddingAbility(Output):
    score: float = Field(description="From the learner's vector in the active knowledge model")


class AbilityChange(Output):
    since: datetime
    difference: float = Field(description="Between the two sittings, each scored by itself")
    se: float
    exceeds_error: bool = Field(description="At 95%")


class SittingReport(Output):
    started_at: datetime
    answers: int
    ability: AbilityEstimate
    vocabulary_size: VocabularySize | None
    change: AbilityChange | None = Field(description="From the result before")
    set_aside: bool = Field(description="An unfinished test that is too short to be a result")
    provisional: bool
    doubts: list[Doubt]


class Standing(Output):
    """Where a learner stands now, which rests on their latest result: a sitting that is not set aside."""

    learner: str
    name: str | None
    simulated: bool
    answers: int = Field(description="All that are stored for this bank")
    sittings: int
    last_tested_at: datetime | None
    ability: AbilityEstimate = Field(description="With no sitting, the bank's prior")
    percentile: float | None = Field(description="In the bank's population; an assumed one while provisional")
    embedding_ability: EmbeddingAbility | None
    vocabulary_size: VocabularySize | None
    change: AbilityChange | None = Field(description="From the result before the latest")
    growth: AbilityChange | None = Field(description="From the first result")
    provisional: bool
    doubts: list[Doubt] = Field(description="Reasons not to trust the latest result")


class LearnerReport(Standing):
    bank: str
    calibration_version: int | None
    history: list[SittingReport] = Field(description="Earliest first")
    writing: list[WritingHistory] = Field(description="Their essays' scores over time, per language")


class ClassSummary(Output):
    """Over the learners who have been tested."""

    tested: int
    mean_theta: float | None
    median_vocabulary_size: int | None
    bands: list[BandMastery]


class ClassReport(Output):
    bank: str
    calibration_version: int | None
    class_id: str
    name: str
    simulated: bool
    provisional: bool
    summary: ClassSummary
    learners: list[Standing]
