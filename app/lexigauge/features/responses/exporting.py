"""Giving stored answers back, a page at a time or all at once."""

from typing import Any

import polars as pl
import sqlalchemy as sa

from lexigauge.db.frames import TIME, select_frame
from lexigauge.db.statements import among
from lexigauge.db.tables.banks import items
from lexigauge.db.tables.learners import learners
from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.schemas import Bank
from lexigauge.features.common.paging import Page
from lexigauge.features.responses import queries
from lexigauge.features.responses.bulk import load_answers, load_sittings
from lexigauge.features.responses.schemas import ResponseQuery, StoredResponse
from lexigauge.features.responses.sittings import sitting_label
from lexigauge.psychometrics.outcomes import Outcome

_KEY: dict[str, Any] = {"sitting_pk": pl.Int64, "item_pk": pl.Int64, "repeat": pl.Int64}
_ANSWER = {"choice": pl.Int16, "written": pl.String, "outcome": pl.Int8, "duration_ms": pl.Int64, "answered_at": TIME}


def export_responses(
    connection: sa.Connection, caller: Caller, bank: Bank, learner_id: str | None = None
) -> pl.DataFrame:
    """The answers that the caller may reach, as a long table that imports again."""
    tested = learners.c.pk.in_(sa.select(sittings.c.learner_pk).where(sittings.c.bank_pk == bank.pk))
    people = queries.load_learners(connection, tested & queries.reachable(caller, learner_id))
    pks = None if caller.role == "admin" and learner_id is None else people["learner_pk"].to_list()
    answers = load_answers(connection, bank.pk, pks, ["repeat", "choice", "duration_ms", "answered_at"])
    occasions = load_sittings(connection, bank.pk, pks).join(people, on="learner_pk")
    written = sa.select(*responses.c[*_KEY, "written"]).where(
        among(connection, responses.c.sitting_pk, occasions["sitting_pk"]), responses.c.written.is_not(None)
    )
    answers = (
        answers.join(select_frame(connection, written, _KEY | {"written": pl.String}), on=list(_KEY), how="left")
        .join(occasions.select("sitting_pk", "learner", "label"), on="sitting_pk")
        .sort("sitting_pk", "answered_at", "item_pk", "repeat")
    )
    return _shown(answers, queries.load_revisions(connection, bank.pk))


def list_responses(connection: sa.Connection, caller: Caller, bank: Bank, page: ResponseQuery) -> Page[StoredResponse]:
    after = [int(part) for part in (page.after or "0-0-0").split("-")]
    # Narrowing to the next few sittings first keeps a page from sorting the whole bank.
    next_sittings = (
        sa.select(sittings.c.pk)
        .join(learners)
        .where(sittings.c.bank_pk == bank.pk, sittings.c.pk >= after[0])
        .where(queries.reachable(caller, page.learner), sa.exists().where(responses.c.sitting_pk == sittings.c.pk))
        .order_by(sittings.c.pk)
        .limit(page.limit + 2)
    )
    key = responses.c[*_KEY]
    query = (
        sa.select(*key, *responses.c[*_ANSWER], learners.c.id, sittings.c.label, items.c.id)
        .select_from(responses.join(sittings).join(learners).join(items, items.c.pk == responses.c.item_pk))
        .where(responses.c.sitting_pk.in_(connection.scalars(next_sittings).all()), sa.tuple_(*key) > tuple(after))
        .order_by(*key)
        .limit(page.limit + 1)
    )
    found = select_frame(connection, query, _KEY | _ANSWER | dict.fromkeys(["learner", "label", "item"], pl.String))
    answers = found.head(page.limit)
    shown = _shown(answers.drop("item"), queries.load_revisions(connection, bank.pk, answers["item"].unique()))
    cursor = "-".join(map(str, answers.select(list(_KEY)).row(-1))) if len(found) > len(answers) else None
    return Page(items=[StoredResponse.model_validate(row) for row in shown.iter_rows(named=True)], next=cursor)


def _shown(answers: pl.DataFrame, revisions: pl.DataFrame) -> pl.DataFrame:
    options = revisions.select("item_pk", "options", choice=pl.int_ranges(pl.col("options").list.len(), dtype=pl.Int16))
    outcome = pl.col("outcome")
    return (
        answers.join(revisions.select("item_pk", "item", "revision"), on="item_pk", maintain_order="left")
        .join(options.explode("options", "choice"), on=["item_pk", "choice"], how="left", maintain_order="left")
        .select(
            "learner",
            "item",
            pl.when(outcome != Outcome.SKIPPED.value)
            .then(outcome == Outcome.RIGHT.value)
            .cast(pl.Int8)
            .alias("correct"),
            pl.coalesce("options", "written").alias("chosen"),
            outcome.replace_strict({each.value: each.name.lower() for each in Outcome}, return_dtype=pl.String),
            "answered_at",
            "duration_ms",
            sitting_label().alias("sitting"),
            "revision",
        )
    )
