"""What an import or export needs to know of a bank's items and learners."""

from collections.abc import Iterable

import polars as pl
import sqlalchemy as sa

from lexigauge.db.frames import select_frame
from lexigauge.db.statements import among
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.responses import sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.learners.service import reachable_by

PLACEHOLDER_REVISION = 0
"""An item that an import under way will create. It is not `current`, and the item's first revision can follow it."""


def load_revisions(connection: sa.Connection, bank_pk: int, ids: Iterable[str] | None = None) -> pl.DataFrame:
    """Every revision, oldest first: `item_pk`, `item`, `revision`, `options` and `answer` (the right option's text)."""
    query = sa.select(items.c.pk, items.c.id, items.c.revision, items.c.options, items.c.answer).where(
        items.c.bank_pk == bank_pk,
        items.c.revision != PLACEHOLDER_REVISION,
        sa.true() if ids is None else among(connection, items.c.id, ids),
    )
    schema = {"item_pk": pl.Int64, "item": pl.String, "revision": pl.Int64, "options": pl.List(pl.String)}
    revisions = select_frame(connection, query, schema | {"answer": pl.Int64}).sort("revision", "item_pk")
    return revisions.with_columns(answer=pl.col("options").list.get(pl.col("answer"), null_on_oob=True))


def load_learners(connection: sa.Connection, where: sa.ColumnElement[bool]) -> pl.DataFrame:
    query = sa.select(learners.c.pk, learners.c.id).where(where)
    return select_frame(connection, query, {"learner_pk": pl.Int64, "learner": pl.String})


def reachable(caller: Caller, learner_id: str | None) -> sa.ColumnElement[bool]:
    """The learners whom the caller may reach, or just one of them."""
    return reachable_by(caller) if learner_id is None else reachable_by(caller) & (learners.c.id == learner_id)


def import_marks(connection: sa.Connection, bank_pk: int, learner_ids: Iterable[str]) -> set[tuple[int, int]]:
    """Changes whenever an import adds to one of these learners' answers."""
    named = sa.select(learners.c.pk).where(among(connection, learners.c.id, learner_ids))
    query = sa.select(sittings.c.pk, sittings.c.import_pk).where(
        sittings.c.bank_pk == bank_pk, sittings.c.learner_pk.in_(named), sittings.c.import_pk.is_not(None)
    )
    return {(row.pk, row.import_pk) for row in connection.execute(query)}
