from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin
from lexigauge.features.common.dependencies import Db
from lexigauge.features.senses import service
from lexigauge.features.senses.schemas import SenseAnalysis

router = APIRouter(prefix="/v1/banks/{bank}", tags=["senses"])


@router.get("/senses")
def analyse_senses(bank: str, caller: Admin, database: Db) -> SenseAnalysis:
    """Whether atypical senses are harder and less discriminating. A `senses` job adds the held-out comparison."""
    return service.analyse_senses(database, caller, bank)
