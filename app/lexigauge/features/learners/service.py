"""Learners, and the one rule of who may reach them."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from lexigauge.db.database import leave_no_trace
from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.learners import class_members, classes, learners
from lexigauge.db.tables.responses import imports, sittings
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.learners.schemas import Learner, LearnerChange, NewLearner
from lexigauge.kit.errors import ConflictError, NotFoundError
from lexigauge.kit.tokens import new_id


def reachable_by(caller: Caller) -> sa.ColumnElement[bool]:
    """A teacher reaches the members of their classes; a tutor limited to banks, those who were tested on them."""
    if caller.role == "teacher":
        members = sa.select(class_members.c.learner_pk).join(classes).where(classes.c.teacher == caller.teacher)
        return learners.c.pk.in_(members)
    if caller.banks is not None:
        own_banks = sa.select(banks.c.pk).where(banks.c.id.in_(caller.banks))
        tested = sa.exists().where(sittings.c.learner_pk == learners.c.pk, sittings.c.bank_pk.in_(own_banks))
        return tested.correlate(learners)
    return sa.true()


def get_learners(connection: sa.Connection, caller: Caller, ids: Sequence[str]) -> list[Learner]:
    """In the order asked. A learner out of the caller's reach looks like one that does not exist."""
    query = sa.select(learners).where(among(connection, learners.c.id, ids), reachable_by(caller))
    found = {row.id: Learner.model_validate(row) for row in connection.execute(query)}
    try:
        return [found[learner_id] for learner_id in ids]
    except KeyError as missing:
        raise NotFoundError(f'there is no learner "{missing.args[0]}"') from None


def get_learner(connection: sa.Connection, caller: Caller, learner_id: str) -> Learner:
    return get_learners(connection, caller, [learner_id])[0]


def ensure_learners(connection: sa.Connection, caller: Caller, ids: Iterable[str]) -> dict[str, int]:
    """The pk of each id, creating unknown learners. Teachers create none this way: typing an id claims nobody."""
    wanted = list(dict.fromkeys(ids))
    if caller.role == "teacher":
        return {learner.id: learner.pk for learner in get_learners(connection, caller, wanted)}
    query = sa.select(learners.c.id, learners.c.pk).where(among(connection, learners.c.id, wanted))
    pks: dict[str, int] = dict(connection.execute(query).all())
    if missing := [{"id": learner_id} for learner_id in wanted if learner_id not in pks]:
        connection.execute(upsert(connection, learners).on_conflict_do_nothing(), missing)
        pks = dict(connection.execute(query).all())
    return pks


def create_learners(connection: sa.Connection, new: Sequence[NewLearner], *, simulated: bool = False) -> list[Learner]:
    rows = [learner.model_dump() | {"id": learner.id or new_id(), "simulated": simulated} for learner in new]
    if not rows:
        return []
    insert = upsert(connection, learners).on_conflict_do_nothing().returning(learners)
    created = {row.id: Learner.model_validate(row) for row in connection.execute(insert, rows)}
    try:
        return [created.pop(row["id"]) for row in rows]
    except KeyError as taken:
        raise ConflictError(f'the learner "{taken.args[0]}" exists already') from None


def list_learners(connection: sa.Connection, caller: Caller, page: PageRequest, find: str = "") -> Page[Learner]:
    """Each word of `find` must be the id, or part of the name; for a learner with no name, part of the id."""
    query = sa.select(learners).where(reachable_by(caller), *map(_called, find.split()))
    return fetch_page(connection, query, learners.c.pk, page, Learner.model_validate)


def _called(word: str) -> sa.ColumnElement[bool]:
    # SQLite ignores the case of ASCII letters only, and "ángel" should find "Ángel".
    spellings = dict.fromkeys([word, word.lower(), word.title(), word.upper()])
    shown = sa.func.coalesce(learners.c.name, learners.c.id)
    return sa.or_(learners.c.id == word, *(shown.icontains(one, autoescape=True) for one in spellings))


def change_learner(connection: sa.Connection, caller: Caller, learner_id: str, change: LearnerChange) -> Learner:
    learner = get_learner(connection, caller, learner_id)
    if values := change.model_dump(exclude_unset=True):
        connection.execute(learners.update().where(learners.c.pk == learner.pk).values(values))
    return learner.model_copy(update=values)


def erase_learner(connection: sa.Connection, caller: Caller, learner_id: str) -> None:
    """Everything that is the learner's refers to their row, and goes with it."""
    learner = get_learner(connection, caller, learner_id)
    # An import under way has only their id. It is given up, or it would bring them back.
    staged = sittings.c.bank_pk.is_(None) & (sittings.c.staged_learner == learner.id)
    naming_them = imports.c.pk.in_(sa.select(sittings.c.import_pk).where(staged))
    connection.execute(imports.delete().where(naming_them, imports.c.staging_at.is_not(None)))
    connection.execute(sittings.delete().where(staged))
    connection.execute(learners.delete().where(learners.c.pk == learner.pk))
    leave_no_trace(connection)
    audit.record(connection, caller, "learner.erase")
