"""Writing an import where no query finds it, and then making all of it visible at once."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl
import sqlalchemy as sa

from lexigauge.db.columns import UtcTime
from lexigauge.db.database import Database
from lexigauge.db.frames import insert_frame, select_frame
from lexigauge.db.statements import among, references_trusted, upsert
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.responses import imports, responses, sittings
from lexigauge.features.banks.service import mark_changed
from lexigauge.features.responses.queries import PLACEHOLDER_REVISION
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.progress import Progress

CHUNK_ROWS = 20_000
ABANDONED_AFTER = timedelta(minutes=10)
# Writers in other processes poll for SQLite's lock, and get it only if it is left free for a while.
_PAUSE_SECONDS = 0.015
_SITTINGS_PER_DELETE = 200

Transaction = Callable[[], AbstractContextManager[sa.Connection]]


@dataclass(frozen=True)
class Staged:
    bank_pk: int
    import_pk: int
    new_item_pks: list[int]
    additions: pl.DataFrame
    """Rows for sittings that are visible already, and which therefore wait for the last commit."""


def begin_import(connection: sa.Connection, bank_pk: int) -> int:
    insert = imports.insert().values(bank_pk=bank_pk, staging_at=now()).returning(imports.c.pk)
    return int(connection.execute(insert).scalar_one())


def stage(
    write: Transaction, bank_pk: int, import_pk: int, answers: pl.DataFrame, arrived: datetime, progress: Progress
) -> Staged:
    """`answers` are placed (see `sittings.py`), and `item_pk` is null for the items to create."""

    def insert(table: sa.Table, frame: pl.DataFrame) -> None:
        # Its items are never deleted, and its sittings only once `_touch` would fail.
        trusted = table is responses and len(frame) > CHUNK_ROWS
        for start in range(0, len(frame), CHUNK_ROWS):
            progress(start / len(frame) if table is responses else 0, "storing")
            with write() as connection:
                _touch(connection, import_pk, now())
                with references_trusted(connection) if trusted else nullcontext():
                    insert_frame(connection, table, frame.slice(start, CHUNK_ROWS))
            if connection.dialect.name == "sqlite" and start + CHUNK_ROWS < len(frame):
                time.sleep(_PAUSE_SECONDS)

    new_items = _stage_items(write, bank_pk, answers.filter(pl.col("item_pk").is_null())["item"])
    if new_items:
        answers = answers.with_columns(
            pl.col("item_pk").fill_null(pl.col("item").replace_strict(new_items, default=None))
        )
    answers = answers.with_columns(import_pk=import_pk, written=pl.when(pl.col("choice").is_null()).then("chosen"))
    additions = answers.filter(pl.col("sitting_pk").is_not_null()).select(responses.c.keys())
    fresh = answers.filter(pl.col("sitting_pk").is_null())
    if len(fresh):
        groups = fresh.group_by("group").agg(
            staged_learner=pl.col("learner").first(),
            label=pl.col("sitting").first(),
            started_at=pl.col("answered_at").min().fill_null(arrived),
        )
        groups = groups.sort("group").with_columns(import_pk=import_pk)
        insert(sittings, groups.drop("group"))
        with write() as connection:
            _touch(connection, import_pk, now())
            pks = select_frame(connection, sa.select(sittings.c.pk).where(_staged_by(import_pk)), {"pk": pl.Int64})
        fresh = fresh.with_columns(sitting_pk=pl.col("group").replace_strict(groups["group"], pks["pk"].sort()))
        # In the table's own order, each chunk appends to it instead of rewriting pages all over it.
        insert(responses, fresh.select(responses.c.keys()).sort("sitting_pk", "item_pk"))
    return Staged(bank_pk, import_pk, list(new_items.values()), additions)


def publish(connection: sa.Connection, staged: Staged) -> int:
    """Make the import visible when this transaction commits. Returns how many learners it creates."""
    _touch(connection, staged.import_pk, None)
    if staged.new_item_pks:
        mark_changed(connection, staged.bank_pk)
        created = among(connection, items.c.pk, staged.new_item_pks)
        connection.execute(items.update().where(created).values(revision=1, current=True))
    owner = sa.select(learners.c.pk).where(learners.c.id == sittings.c.staged_learner).correlate(sittings)
    unknown = (
        sa.select(sittings.c.staged_learner, sa.literal(now(), UtcTime))
        .where(_staged_by(staged.import_pk), ~owner.exists())
        .group_by(sittings.c.staged_learner)
        .order_by(sa.func.min(sittings.c.pk))
    )
    create = upsert(connection, learners).from_select(["id", "created_at"], unknown).on_conflict_do_nothing()
    new_learners = connection.execute(create, execution_options={"preserve_rowcount": True}).rowcount
    attach = {"bank_pk": staged.bank_pk, "learner_pk": owner.scalar_subquery(), "staged_learner": None}
    connection.execute(sittings.update().where(_staged_by(staged.import_pk)).values(attach))
    if len(staged.additions):
        extended = among(connection, sittings.c.pk, staged.additions["sitting_pk"].unique())
        connection.execute(sittings.update().where(extended).values(import_pk=staged.import_pk))
        insert_frame(connection, responses, staged.additions.sort("sitting_pk", "item_pk"))
    return new_learners


def discard_imports(database: Database, import_pk: int | None = None) -> None:
    """Delete what was staged by the given import, and by any whose process died."""
    given_up = imports.c.staging_at < now() - ABANDONED_AFTER
    if import_pk is not None:
        given_up |= (imports.c.pk == import_pk) & imports.c.staging_at.is_not(None)
    orphans = sa.select(sittings.c.pk).where(
        sittings.c.bank_pk.is_(None), ~sa.exists().where(imports.c.pk == sittings.c.import_pk)
    )
    with database.read() as connection:
        if not connection.scalar(sa.select(sa.exists().where(given_up) | orphans.exists())):
            return
    while True:
        with database.write() as connection:
            connection.execute(imports.delete().where(given_up))
            pks = connection.scalars(orphans.limit(_SITTINGS_PER_DELETE)).all()
            connection.execute(sittings.delete().where(sittings.c.pk.in_(pks)))
        if len(pks) < _SITTINGS_PER_DELETE:
            return
        time.sleep(_PAUSE_SECONDS)


def _staged_by(import_pk: int) -> sa.ColumnElement[bool]:
    return sittings.c.bank_pk.is_(None) & (sittings.c.import_pk == import_pk)


def _touch(connection: sa.Connection, import_pk: int, staging_at: datetime | None) -> None:
    """Also a fence: an import that was given up, and partly deleted, can go no further."""
    if not connection.execute(imports.update().where(imports.c.pk == import_pk).values(staging_at=staging_at)).rowcount:
        raise ConflictError(
            "the import stalled, or a learner in it was erased meanwhile, so nothing was stored; send it again"
        )


def _stage_items(write: Transaction, bank_pk: int, ids: pl.Series) -> dict[str, int]:
    """Placeholders outlive a failed import, unseen, and serve the next one."""
    pks: dict[str, int] = {}
    for chunk in ids.unique(maintain_order=True).to_frame().iter_slices(CHUNK_ROWS // 10):
        placeholder = {"bank_pk": bank_pk, "revision": PLACEHOLDER_REVISION, "current": False}
        with write() as connection:
            rows = [placeholder | {"id": item} for item in chunk["item"]]
            connection.execute(upsert(connection, items).on_conflict_do_nothing(), rows)
            query = sa.select(items.c.id, items.c.pk).filter_by(**placeholder)
            pks.update(connection.execute(query.where(among(connection, items.c.id, chunk["item"]))).all())
    return pks
