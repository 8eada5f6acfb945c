from fastapi import APIRouter

from lexigauge.features.access import audit
from lexigauge.features.access.dependencies import Admin
from lexigauge.features.common.dependencies import Db
from lexigauge.features.privacy import service
from lexigauge.features.privacy.schemas import LearnerData

router = APIRouter(prefix="/v1/learners", tags=["learners"])


@router.get("/{learner}/export")
def export_learner(learner: str, caller: Admin, database: Db) -> LearnerData:
    """Everything that is stored about a learner: just what erasing them removes."""
    with database.read() as connection:
        data = service.export_learner(connection, caller, learner)
    with database.write() as connection:
        audit.record(connection, caller, "learner.export")
    return data
