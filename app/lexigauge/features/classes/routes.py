from fastapi import APIRouter

from lexigauge.features.access.dependencies import Staff
from lexigauge.features.classes import service
from lexigauge.features.classes.schemas import ClassChange, Members, NewClass, SchoolClass
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page
from lexigauge.features.learners.schemas import Learner

router = APIRouter(prefix="/v1/classes", tags=["classes"])


@router.post("", status_code=201)
def create_class(new: NewClass, caller: Staff, database: Db) -> SchoolClass:
    with database.write() as connection:
        return service.create_class(connection, caller, new)


@router.get("")
def list_classes(page: Paging, caller: Staff, database: Db) -> Page[SchoolClass]:
    with database.read() as connection:
        return service.list_classes(connection, caller, page)


@router.get("/{class_id}")
def get_class(class_id: str, caller: Staff, database: Db) -> SchoolClass:
    with database.read() as connection:
        return service.get_class(connection, caller, class_id)


@router.patch("/{class_id}")
def change_class(class_id: str, change: ClassChange, caller: Staff, database: Db) -> SchoolClass:
    with database.write() as connection:
        return service.change_class(connection, caller, class_id, change)


@router.delete("/{class_id}", status_code=204)
def delete_class(class_id: str, caller: Staff, database: Db) -> None:
    """Its learners and their answers stay."""
    with database.write() as connection:
        service.delete_class(connection, caller, class_id)


@router.get("/{class_id}/learners")
def list_members(class_id: str, page: Paging, caller: Staff, database: Db) -> Page[Learner]:
    with database.read() as connection:
        return service.list_members(connection, service.get_class(connection, caller, class_id), page)


@router.post("/{class_id}/learners")
def add_members(class_id: str, new: Members, caller: Staff, database: Db) -> list[Learner]:
    with database.write() as connection:
        return service.add_members(connection, caller, service.get_class(connection, caller, class_id), new)


@router.delete("/{class_id}/learners/{learner}", status_code=204)
def remove_member(class_id: str, learner: str, caller: Staff, database: Db) -> None:
    with database.write() as connection:
        service.remove_member(connection, caller, service.get_class(connection, caller, class_id), learner)
