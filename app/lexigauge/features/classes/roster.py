"""A class's learners from a file, and back to one."""

from dataclasses import replace

import polars as pl
import sqlalchemy as sa
from pydantic import Field

from lexigauge.db.database import Database
from lexigauge.db.statements import among
from lexigauge.db.tables.learners import learners
from lexigauge.features.access.caller import Caller
from lexigauge.features.classes.namesakes import Namesakes
from lexigauge.features.classes.schemas import MAX_CLASS_SIZE, SchoolClass
from lexigauge.features.classes.service import enrol, get_class, members_of
from lexigauge.features.common.schemas import MAX_ID_LENGTH, Output, parse
from lexigauge.features.learners.schemas import Learner, NewLearner
from lexigauge.features.learners.service import create_learners, reachable_by
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table, read_table
from lexigauge.kit.tables.limits import DEFAULT_LIMITS

_LIMITS = replace(DEFAULT_LIMITS, rows=4 * MAX_CLASS_SIZE, columns=200)
_GROUPS = ("first_language", "group")
_ALIASES = {
    "name": ["full_name", "student_name", "learner_name", "student"],
    "learner": ["learner_id", "student_id", "id"],
    "first_name": ["given_name", "forename"],
    "last_name": ["family_name", "surname"],
    "first_language": ["l1"],
}


class ImportedRoster(Output):
    added: list[Learner] = Field(description="Those who joined the class, with their ids")
    already_members: int


def import_roster(database: Database, caller: Caller, class_id: str, content: bytes, kind: str) -> ImportedRoster:
    """An id names a learner whom the caller can reach. Otherwise the row makes a new one, whose id is generated.

    Only an admin's new learners take the file's ids: a teacher must not claim, or learn of, a learner by typing one.
    """
    table = read_table(content, kind, expect=["name", "first_name", "learner"], aliases=_ALIASES, limits=_LIMITS)
    listed = _listed(table)
    with database.write() as connection:
        school_class = get_class(connection, caller, class_id)
        members = {learner.id: learner for learner in members_of(connection, school_class)}
        named = among(connection, learners.c.id, (learner.id for learner in listed if learner.id))
        known = connection.execute(sa.select(learners).where(named, reachable_by(caller)))
        reached = {row.id: Learner.model_validate(row) for row in known}
        namesakes = Namesakes(member for member in members.values() if member.id not in reached)
        new = []
        for index, learner in enumerate(listed):
            if learner.id in reached:
                continue
            if learner.id and caller.role == "admin":
                new.append(learner)
            elif not learner.name:
                raise table.error(index, "learner", "this is no learner of yours; give a name to add a new learner")
            elif not namesakes.match(learner.name):
                new.append(learner.model_copy(update={"id": None}))
        joining = [learner for learner in reached.values() if learner.id not in members]
        joining += create_learners(connection, new, simulated=school_class.simulated)
        enrol(connection, school_class, joining)
    return ImportedRoster(added=joining, already_members=len(listed) - len(joining))


def export_roster(connection: sa.Connection, school_class: SchoolClass) -> pl.DataFrame:
    rows = [(one.id, one.name, *map(one.groups.get, _GROUPS)) for one in members_of(connection, school_class)]
    return pl.DataFrame(rows, dict.fromkeys(["learner", "name", *_GROUPS], pl.String), orient="row")


def _listed(table: Table) -> list[NewLearner]:
    if not any(column in table for column in ("first_name", "last_name", "learner")):
        table.require("name")
    if not len(table):
        raise InvalidInputError("the file has a header but no learners")
    ids = table.ids("learner", MAX_ID_LENGTH)
    table.refuse(ids.is_not_null() & ~ids.is_first_distinct(), "learner", "{value} is listed twice")
    columns = ids, *map(table.text, ("name", "first_name", "last_name", *_GROUPS))
    listed = []
    for index, (learner_id, name, first_name, last_name, *values) in enumerate(zip(*columns, strict=True)):
        parts = (first_name or name, last_name or name) if bool(first_name) != bool(last_name) else (name,)
        name = " ".join(dict.fromkeys(filter(None, parts if name else (first_name, last_name))))
        if not (name or learner_id):
            raise table.error(index, "name", "the cell is empty; fill it in or delete the row")
        groups = {group: value for group, value in zip(_GROUPS, values, strict=True) if value}
        fields = {"id": learner_id, "name": " ".join(name.split()) or None, "groups": groups}
        listed.append(parse(NewLearner, fields, f"row {table.rows[index]}"))
    return listed
