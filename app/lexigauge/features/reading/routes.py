from fastapi import APIRouter

from lexigauge.features.access.dependencies import AnyKey
from lexigauge.features.common.dependencies import Resources
from lexigauge.features.reading import coverage, teaching
from lexigauge.features.reading.schemas import (
    Coverage,
    CoverageRequest,
    Ranking,
    RankingRequest,
    Teaching,
    TeachingRequest,
)

router = APIRouter(prefix="/v1/banks/{bank}", tags=["reading"])


@router.post("/coverage")
def measure_coverage(bank: str, request: CoverageRequest, caller: AnyKey, context: Resources) -> Coverage:
    """The share of a text's words that a learner or class knows, and the words that they probably do not."""
    return coverage.measure_coverage(context, caller, bank, request)


@router.post("/text-ranking")
def rank_texts(bank: str, request: RankingRequest, caller: AnyKey, context: Resources) -> Ranking:
    """Texts from easiest to hardest for a learner or class."""
    return coverage.rank_texts(context, caller, bank, request)


@router.post("/teach-next")
def teach_next(bank: str, request: TeachingRequest, caller: AnyKey, context: Resources) -> Teaching:
    """The bank's most useful unknown words, and hidden gaps: unknown senses of known words. Needs no worker."""
    return teaching.teach_next(context, caller, bank, request)
