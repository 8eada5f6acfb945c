"""Storing, finding and deleting essays."""

import hashlib
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.essays import essays
from lexigauge.db.tables.learners import learners
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.essays.schemas import CEFR_LEVELS, EssaysImported, NewEssay, StoredEssay
from lexigauge.features.learners.service import ensure_learners, get_learner, reachable_by
from lexigauge.kit.errors import ForbiddenError, NotFoundError
from lexigauge.kit.tokens import new_id
from lexigauge.ml.essay_order.corpus import Essay, tidy


def store_essay(connection: sa.Connection, caller: Caller, new: NewEssay) -> StoredEssay:
    """Sending the same essay again stores nothing new, so a request is safe to repeat."""
    row = essay_row(new)
    store_rows(connection, caller, [row])
    return StoredEssay.model_validate(connection.execute(_essays().where(essays.c.digest == row["digest"])).one())


def essay_row(new: NewEssay) -> dict[str, Any]:
    """What `store_rows` takes. It needs no transaction, so an import makes its rows before it opens one."""
    identity = repr((new.learner, new.language, new.written, tidy(new.text)))
    return new.model_dump() | {"id": new_id(), "digest": hashlib.sha256(identity.encode()).hexdigest()}


def store_rows(connection: sa.Connection, caller: Caller, rows: Sequence[dict[str, Any]]) -> EssaysImported:
    pks = _learner_pks(connection, caller, [row["learner"] for row in rows])
    # One statement may not touch a row twice on PostgreSQL.
    distinct = {row["digest"]: row | {"learner_pk": pks.get(row["learner"])} for row in rows}
    known = connection.scalar(sa.select(sa.func.count()).where(among(connection, essays.c.digest, distinct))) or 0
    insert = upsert(connection, essays)
    corrected = {name: sa.func.coalesce(insert.excluded[name], essays.c[name]) for name in ("prompt", "level")}
    connection.execute(insert.on_conflict_do_update(index_elements=["digest"], set_=corrected), list(distinct.values()))
    return EssaysImported(imported=len(distinct) - known, repeated=len(rows) - len(distinct) + known)


def _learner_pks(connection: sa.Connection, caller: Caller, ids: Sequence[str | None]) -> dict[str, int]:
    if None in ids and caller.role != "admin":
        raise ForbiddenError("an essay with no learner is training data, which only an admin may store")
    return ensure_learners(connection, caller, (learner for learner in ids if learner is not None))


def get_essay(connection: sa.Connection, caller: Caller, essay_id: str) -> StoredEssay:
    row = connection.execute(visible_essays(connection, caller).where(essays.c.id == essay_id)).first()
    if row is None:
        raise NotFoundError(f'there is no essay "{essay_id}"')
    return StoredEssay.model_validate(row)


def list_essays(
    connection: sa.Connection,
    caller: Caller,
    page: PageRequest,
    learner: str | None = None,
    language: str | None = None,
) -> Page[StoredEssay]:
    query = visible_essays(connection, caller, learner, language)
    return fetch_page(connection, query, essays.c.pk, page, StoredEssay.model_validate)


def delete_essay(connection: sa.Connection, caller: Caller, essay_id: str) -> None:
    connection.execute(essays.delete().where(essays.c.id == get_essay(connection, caller, essay_id).id))
    audit.record(connection, caller, "essay.delete")


def visible_essays(
    connection: sa.Connection, caller: Caller, learner: str | None = None, language: str | None = None
) -> sa.Select[Any]:
    """Those of the learners whom the caller reaches; for an admin, those of no learner as well."""
    query = _essays()
    if caller.role != "admin":
        query = query.where(essays.c.learner_pk.is_not(None), reachable_by(caller))
    if learner is not None:
        query = query.where(essays.c.learner_pk == get_learner(connection, caller, learner).pk)
    return query.where(essays.c.language == language) if language else query


def training_essays(connection: sa.Connection, language: str, *, with_text: bool = True) -> list[Essay]:
    """Without `with_text` an essay's digest stands in for its text, which is enough to count what can be learned."""
    text = essays.c.text if with_text else essays.c.digest
    query = _real(text, learners.c.id, essays.c.written, essays.c.prompt, essays.c.level)
    real = query.where(essays.c.language == language).order_by(essays.c.pk)
    return [
        Essay(text, learner, written, prompt and tidy(prompt).casefold(), *_level_and_scale(level))
        for text, learner, written, prompt, level in connection.execute(real)
    ]


def stored_languages(connection: sa.Connection) -> Sequence[str]:
    return connection.scalars(_real(essays.c.language).distinct().order_by(essays.c.language)).all()


def _real(*columns: sa.Column[Any]) -> sa.Select[*tuple[Any, ...]]:
    """Simulated learners' writing would teach a model nothing true."""
    return sa.select(*columns).select_from(essays.outerjoin(learners)).where(learners.c.simulated.is_not(True))


def _essays() -> sa.Select[Any]:
    columns = [learners.c.id.label(name) if name == "learner" else essays.c[name] for name in StoredEssay.model_fields]
    return sa.select(*columns).select_from(essays.outerjoin(learners))


def _level_and_scale(level: str | None) -> tuple[float | None, str]:
    if level in CEFR_LEVELS:
        return CEFR_LEVELS.index(level), "CEFR"
    return None if level is None else float(level), "number"
