from datetime import datetime

from pydantic import Field

from lexigauge.features.common.schemas import Output
from lexigauge.features.essays.schemas import StoredEssay
from lexigauge.features.learners.schemas import Learner
from lexigauge.features.responses.schemas import StoredResponse


class Membership(Output):
    id: str
    name: str


class SessionRecord(Output):
    id: str
    bank: str
    created_at: datetime


class LinkRecord(Output):
    class_id: str
    bank: str
    expires_at: datetime


class ScoredEssay(StoredEssay):
    score: float | None


class VectorRecord(Output):
    version: int
    bank: str
    vector: list[float]


class LearnerData(Output):
    learner: Learner
    classes: list[Membership]
    responses: dict[str, list[StoredResponse]] = Field(description="By bank")
    sessions: list[SessionRecord]
    links: list[LinkRecord]
    essays: list[ScoredEssay]
    vectors: list[VectorRecord] = Field(description="What each version of a `knowledge` model knows of the learner")
