"""Storing answers, whole or not at all and once only, however they arrive."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl
import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.statements import among
from lexigauge.db.tables.banks import banks
from lexigauge.db.tables.learners import learners
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.learners.service import get_learners
from lexigauge.features.learners.simulated import refuse_simulated
from lexigauge.features.responses import queries, staging
from lexigauge.features.responses.bulk import load_answers, load_sittings
from lexigauge.features.responses.schemas import Imported
from lexigauge.features.responses.sittings import group_answers, place_answers
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ConflictError, InvalidInputError, UnavailableError
from lexigauge.kit.progress import Progress, no_progress
from lexigauge.kit.tables.table import quoted

SMALL_IMPORT = 2_000
"""Up to this many answers are written in one transaction."""
_ATTEMPTS = 3


class _OutdatedError(Exception):
    """The items, or these learners' answers, changed after they were read."""


@dataclass
class AnswerImport:
    """It opens its own transactions, since a large import must let other writers in between its chunks."""

    database: Database
    caller: Caller
    bank: Bank
    read: Callable[[pl.DataFrame], pl.DataFrame]
    """Takes the items' keys and gives the marked answers. It is called again if a key changes meanwhile."""
    item_ids: Sequence[str] | None = None
    """The items concerned, where that is known before reading."""
    progress: Progress = no_progress
    arrived: datetime = field(default_factory=now)

    def run(self) -> Imported:
        for attempt in range(_ATTEMPTS):
            with self.database.read() as connection:
                revisions = queries.load_revisions(connection, self.bank.pk, self.item_ids)
            latest = revisions.unique("item", keep="last")
            answers = self.read(latest.select("item", "options", "answer"))
            answers = answers.join(latest.select("item", "item_pk"), on="item", how="left", maintain_order="left")
            if self.caller.role != "admin" and answers["item_pk"].has_nulls():
                unknown = quoted(answers.filter(pl.col("item_pk").is_null())["item"][0])
                raise InvalidInputError(f"the bank has no item {unknown}, and only an admin's import creates items")
            with suppress(_OutdatedError):
                # Comparing under the lock cannot be overtaken, but keeps other writers waiting: only after a clash.
                store = self._compare_under_lock if attempt and len(answers) <= SMALL_IMPORT else self._compare_first
                return store(group_answers(answers), revisions)
        raise ConflictError("other imports kept changing the same items or learners, so nothing was stored; try again")

    def _compare_under_lock(self, answers: pl.DataFrame, revisions: pl.DataFrame) -> Imported:
        with self.database.write() as connection:
            self._lock(connection, revisions)
            new = place_answers(answers, self._stored(connection, answers, revisions), self.arrived)
            if new.is_empty():
                return Imported(already_stored=len(answers))
            return self._publish(connection, self._stage_within(connection, new), len(new), len(answers))

    def _compare_first(self, answers: pl.DataFrame, revisions: pl.DataFrame) -> Imported:
        learner_ids = answers["learner"].unique().to_list()
        with self.database.read() as connection:
            marks = queries.import_marks(connection, self.bank.pk, learner_ids)
            stored = self._stored(connection, answers, revisions)
        new = place_answers(answers, stored, self.arrived)
        if new.is_empty():
            return Imported(already_stored=len(answers))
        large = len(new) > SMALL_IMPORT
        write = self._bulk_write if large else self.database.write
        with self._staged_ahead(new) if large else nullcontext() as staged, write() as connection:
            self._lock(connection, revisions)
            if queries.import_marks(connection, self.bank.pk, learner_ids) != marks:
                raise _OutdatedError
            return self._publish(connection, staged or self._stage_within(connection, new), len(new), len(answers))

    def _stage_within(self, connection: sa.Connection, new: pl.DataFrame) -> staging.Staged:
        import_pk = staging.begin_import(connection, self.bank.pk)
        return staging.stage(lambda: nullcontext(connection), self.bank.pk, import_pk, new, self.arrived, no_progress)

    @contextmanager
    def _staged_ahead(self, new: pl.DataFrame) -> Iterator[staging.Staged]:
        """Written a chunk to a transaction, and deleted again unless the block publishes it."""
        with self.database.write() as connection:
            import_pk = staging.begin_import(connection, self.bank.pk)
        try:
            yield staging.stage(self._bulk_write, self.bank.pk, import_pk, new, self.arrived, self.progress)
        finally:
            with suppress(UnavailableError):  # then a worker or the next import does it
                staging.discard_imports(self.database, import_pk)

    @contextmanager
    def _bulk_write(self) -> Iterator[sa.Connection]:
        with self.database.write() as connection:
            if not self.database.is_sqlite:
                # A foreign key check that was planned while its table was small would scan all of it for each row.
                connection.exec_driver_sql("DISCARD PLANS")
            yield connection

    def _lock(self, connection: sa.Connection, revisions: pl.DataFrame) -> None:
        """Wait for other imports and item changes in this bank, though not for its sessions."""
        this_bank = sa.select(banks.c.revision).where(banks.c.pk == self.bank.pk)
        changed = connection.scalar(this_bank.with_for_update(key_share=True)) != self.bank.revision
        if changed and not queries.load_revisions(connection, self.bank.pk, self.item_ids).equals(revisions):
            raise _OutdatedError

    def _stored(self, connection: sa.Connection, answers: pl.DataFrame, revisions: pl.DataFrame) -> pl.DataFrame:
        ids = answers["learner"].unique(maintain_order=True).to_list()
        if self.caller.role == "teacher":  # typing an id claims nobody, and creates nobody
            get_learners(connection, self.caller, ids)
        named = among(connection, learners.c.id, ids)
        refuse_simulated(connection, self.bank.id, named)
        known = queries.load_learners(connection, named)
        sittings = load_sittings(connection, self.bank.pk, known["learner_pk"]).join(known, on="learner_pk")
        if sittings.is_empty():
            return sittings
        stored = load_answers(connection, self.bank.pk, known["learner_pk"], ["answered_at"])
        stored = stored.join(revisions.select("item_pk", "item"), on="item_pk", how="left")
        return stored.join(sittings, on=["sitting_pk", "learner_pk"])

    def _publish(self, connection: sa.Connection, staged: staging.Staged, new: int, given: int) -> Imported:
        imported = Imported(
            imported=new,
            already_stored=given - new,
            learners_created=staging.publish(connection, staged),
            items_created=len(staged.new_item_pks),
        )
        if self.item_ids is None or imported.items_created:  # a front-end's routine batches would drown the trail
            audit.record(connection, self.caller, "responses.import", bank=self.bank.id, **imported.model_dump())
        return imported
