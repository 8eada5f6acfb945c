"""Classes. A teacher sees only their own; tutors see none."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.access import api_keys
from lexigauge.db.tables.learners import class_members, classes, learners
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.classes.schemas import MAX_CLASS_SIZE, ClassChange, Members, NewClass, SchoolClass
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.learners.schemas import Learner, NewLearner
from lexigauge.features.learners.service import create_learners, get_learner, get_learners
from lexigauge.kit.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, TooLargeError
from lexigauge.kit.tokens import new_id

_SIZE = sa.select(sa.func.count()).where(class_members.c.class_pk == classes.c.pk).scalar_subquery().label("size")


def _classes_of(caller: Caller) -> sa.Select[Any]:
    caller.require("admin", "teacher")
    query: sa.Select[Any] = sa.select(classes, _SIZE)
    return query if caller.role == "admin" else query.where(classes.c.teacher == caller.teacher)


def get_class(connection: sa.Connection, caller: Caller, class_id: str) -> SchoolClass:
    row = connection.execute(_classes_of(caller).where(classes.c.id == class_id)).first()
    if row is None:
        raise NotFoundError(f'there is no class "{class_id}"')
    return SchoolClass.model_validate(row)


def list_classes(connection: sa.Connection, caller: Caller, page: PageRequest) -> Page[SchoolClass]:
    return fetch_page(connection, _classes_of(caller), classes.c.pk, page, SchoolClass.model_validate)


def create_class(connection: sa.Connection, caller: Caller, new: NewClass, *, simulated: bool = False) -> SchoolClass:
    if not (new.name or new.id):
        raise InvalidInputError("a class needs a name")
    class_id, teacher = new.id or new_id(), new.teacher or caller.teacher
    _check_teacher(connection, caller, teacher)
    insert = upsert(connection, classes).on_conflict_do_nothing().returning(classes.c.pk)
    values = {"id": class_id, "name": new.name or class_id, "teacher": teacher, "simulated": simulated}
    if connection.scalar(insert, values) is None:
        raise ConflictError(f'the class id "{class_id}" is taken')
    add_members(connection, caller, get_class(connection, caller, class_id), new)
    return get_class(connection, caller, class_id)


def change_class(connection: sa.Connection, caller: Caller, class_id: str, change: ClassChange) -> SchoolClass:
    school_class = get_class(connection, caller, class_id)
    teacher = change.teacher if "teacher" in change.model_fields_set else school_class.teacher
    if teacher != school_class.teacher:
        _check_teacher(connection, caller, teacher)
        audit.record(connection, caller, "class.hand_over", school_class=class_id, teacher=teacher)
    values = {"name": change.name or school_class.name, "teacher": teacher}
    connection.execute(classes.update().where(classes.c.pk == school_class.pk).values(values))
    return school_class.model_copy(update=values)


def _check_teacher(connection: sa.Connection, caller: Caller, teacher: str | None) -> None:
    if caller.role == "teacher" and teacher != caller.teacher:
        raise ForbiddenError("only an admin can give a class to another teacher")
    if teacher and not connection.scalar(sa.select(sa.exists().where(api_keys.c.teacher == teacher))):
        raise InvalidInputError(f'teacher: no key has the teacher "{teacher}"; make that key first')


def delete_class(connection: sa.Connection, caller: Caller, class_id: str) -> None:
    """Its learners and their answers stay."""
    connection.execute(classes.delete().where(classes.c.pk == get_class(connection, caller, class_id).pk))
    audit.record(connection, caller, "class.delete", school_class=class_id)


def _members(school_class: SchoolClass) -> sa.Select[Any]:
    return sa.select(learners).join(class_members).where(class_members.c.class_pk == school_class.pk)


def members_of(connection: sa.Connection, school_class: SchoolClass) -> list[Learner]:
    return [Learner.model_validate(row) for row in connection.execute(_members(school_class).order_by(learners.c.pk))]


def list_members(connection: sa.Connection, school_class: SchoolClass, page: PageRequest) -> Page[Learner]:
    return fetch_page(connection, _members(school_class), learners.c.pk, page, Learner.model_validate)


def class_names(connection: sa.Connection, caller: Caller, learner_ids: Sequence[str]) -> dict[str, list[str]]:
    """By learner, for those who are in a class of the caller's."""
    query = _classes_of(caller).with_only_columns(learners.c.id, classes.c.name)
    query = query.select_from(classes.join(class_members).join(learners)).order_by(classes.c.pk)
    names: dict[str, list[str]] = {}
    for learner_id, name in connection.execute(query.where(among(connection, learners.c.id, learner_ids))):
        names.setdefault(learner_id, []).append(name)
    return names


def add_members(connection: sa.Connection, caller: Caller, school_class: SchoolClass, new: Members) -> list[Learner]:
    """A teacher can add by id only learners who are in another class of theirs."""
    named = [NewLearner(name=name) for name in new.names]
    joining = get_learners(connection, caller, new.learners)
    joining += create_learners(connection, named, simulated=school_class.simulated)
    enrol(connection, school_class, joining)
    return joining


def enrol(connection: sa.Connection, school_class: SchoolClass, joining: Sequence[Learner]) -> None:
    if rows := [{"class_pk": school_class.pk, "learner_pk": learner.pk} for learner in joining]:
        connection.execute(upsert(connection, class_members).on_conflict_do_nothing(), rows)
    size = connection.execute(sa.select(_SIZE).select_from(classes).where(classes.c.pk == school_class.pk)).scalar_one()
    if size > MAX_CLASS_SIZE:
        raise TooLargeError(f"a class holds at most {MAX_CLASS_SIZE:,} learners; this would make it {size:,}")


def remove_member(connection: sa.Connection, caller: Caller, school_class: SchoolClass, learner_id: str) -> None:
    learner = get_learner(connection, caller, learner_id)
    member = (class_members.c.class_pk == school_class.pk) & (class_members.c.learner_pk == learner.pk)
    if not connection.execute(class_members.delete().where(member)).rowcount:
        raise NotFoundError(f'the learner "{learner_id}" is not in this class')
