from typing import Annotated

from fastapi import APIRouter, Query

from lexigauge.features.access.dependencies import Admin, Staff
from lexigauge.features.banks.schemas import Item
from lexigauge.features.banks.service import get_bank
from lexigauge.features.calibration import fairness, quarantine, service
from lexigauge.features.calibration.schemas import (
    BankCalibration,
    DifferentialFunctioning,
    GroupChoice,
    ItemAnalysis,
    ItemDecision,
)
from lexigauge.features.common.dependencies import Db
from lexigauge.features.common.schemas import MAX_INTEGER

router = APIRouter(prefix="/v1/banks/{bank}", tags=["calibration"])


@router.get("/calibration")
def get_calibration(
    bank: str, caller: Staff, database: Db, version: Annotated[int | None, Query(ge=1, le=MAX_INTEGER)] = None
) -> BankCalibration:
    """The active calibration, or another version of it."""
    with database.read() as connection:
        return service.get_calibration(connection, get_bank(connection, caller, bank), version)


@router.get("/dif")
def get_differential_functioning(
    bank: str, choice: Annotated[GroupChoice, Query()], caller: Admin, database: Db
) -> DifferentialFunctioning:
    """Items that are harder for one group of learners than for equally able others."""
    with database.read() as connection:
        return fairness.differential_functioning(connection, get_bank(connection, caller, bank), choice)


@router.get("/items/{item}/analysis")
def get_item_analysis(bank: str, item: str, caller: Staff, database: Db) -> ItemAnalysis:
    """An item's curve beside its answers, and who chose which option."""
    with database.read() as connection:
        return service.analyse_item(connection, get_bank(connection, caller, bank), item)


@router.post("/items/{item}/decision")
def decide_on_item(bank: str, item: str, decision: ItemDecision, caller: Admin, database: Db) -> Item:
    """Release an item from quarantine for good, or put it there."""
    with database.write() as connection:
        return quarantine.decide(connection, caller, get_bank(connection, caller, bank), item, decision)
