from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from lexigauge.features.access.dependencies import AnyKey, Staff
from lexigauge.features.common.dependencies import Db, Resources
from lexigauge.features.common.schemas import MAX_INTEGER
from lexigauge.features.knowledge import embeddings, service
from lexigauge.features.knowledge.schemas import EmbeddingAnalysis, PredictionRequest, PredictionTable

router = APIRouter(prefix="/v1/banks/{bank}", tags=["knowledge"])

_MAX_BODY_BYTES = 16 * 2**20  # Each of 20,000 targets repeats its sentence.


@router.post("/predictions", max_body_size=_MAX_BODY_BYTES)
def predict_knowledge(bank: str, request: PredictionRequest, caller: AnyKey, context: Resources) -> PredictionTable:
    """The probability that each learner knows each word in its sentence, whether or not it was ever asked."""
    found = service.predict_request(context, caller, bank, request)
    rounded = found.probabilities.astype(np.float64).clip(1e-5, 1 - 1e-5).round(5)
    return PredictionTable.model_construct(
        probabilities=rounded.tolist(), source=found.source, version=found.version_id
    )


@router.get("/embeddings")
def get_embedding_analysis(
    bank: str, caller: Staff, database: Db, version: Annotated[int | None, Query(ge=1, le=MAX_INTEGER)] = None
) -> EmbeddingAnalysis:
    """The principal components of the learner vectors, under the active model or the version named."""
    with database.read() as connection:
        return embeddings.analyse_embeddings(connection, caller, bank, version)
