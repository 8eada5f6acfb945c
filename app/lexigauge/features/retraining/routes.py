from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page
from lexigauge.features.retraining import service
from lexigauge.features.retraining.schemas import NewRule, Rule
from lexigauge.kit.clock import now

router = APIRouter(prefix="/v1/retraining", tags=["jobs"])


@router.put("")
def set_retraining_rule(new: NewRule, caller: Admin, database: Db) -> Rule:
    """A model has one rule, which this replaces."""
    with database.write() as connection:
        return service.set_rule(connection, caller, new, now())


@router.get("")
def list_retraining_rules(page: Paging, caller: Admin, database: Db) -> Page[Rule]:
    with database.read() as connection:
        return service.list_rules(connection, page)
