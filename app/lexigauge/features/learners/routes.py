from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin, AnyKey, FrontEnd
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page
from lexigauge.features.learners import service
from lexigauge.features.learners.schemas import Learner, LearnerChange, NewLearner

router = APIRouter(prefix="/v1/learners", tags=["learners"])


@router.post("", status_code=201)
def create_learner(new: NewLearner, caller: FrontEnd, database: Db) -> Learner:
    """Teachers make learners by adding names to a class instead."""
    with database.write() as connection:
        return service.create_learners(connection, [new])[0]


@router.get("")
def list_learners(page: Paging, caller: AnyKey, database: Db) -> Page[Learner]:
    with database.read() as connection:
        return service.list_learners(connection, caller, page)


@router.get("/{learner}")
def get_learner(learner: str, caller: AnyKey, database: Db) -> Learner:
    with database.read() as connection:
        return service.get_learner(connection, caller, learner)


@router.patch("/{learner}")
def change_learner(learner: str, change: LearnerChange, caller: AnyKey, database: Db) -> Learner:
    with database.write() as connection:
        return service.change_learner(connection, caller, learner, change)


@router.delete("/{learner}", status_code=204)
def erase_learner(learner: str, caller: Admin, database: Db) -> None:
    """Erase a learner with their answers, sessions, links, essays and vectors."""
    with database.write() as connection:
        service.erase_learner(connection, caller, learner)
