"""A bank's stored answers, or a file's, as a response matrix."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import sqlalchemy as sa

from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.responses.bulk import load_answers
from lexigauge.psychometrics.calibration import ResponseMatrix
from lexigauge.psychometrics.scoring import Integers


def stored_answers(
    connection: sa.Connection, bank: Bank, items: Sequence[Item], *, with_choices: bool = False
) -> tuple[ResponseMatrix, Integers]:
    """The answers to these items, with the sittings' keys as their ids, and each sitting's learner."""
    frame = load_answers(connection, bank.pk, extra=["choice"] if with_choices else [])
    position = pl.col("item_pk").replace_strict([item.pk for item in items], range(len(items)), default=None)
    frame = frame.with_columns(item=position.cast(pl.Int64)).drop_nulls("item")
    sitting = frame["sitting_pk"].rle_id().to_numpy().astype(np.int64)
    owners = frame[np.flatnonzero(np.diff(sitting, prepend=-1))]
    matrix = ResponseMatrix(
        sitting,
        frame["item"].to_numpy(),
        frame["outcome"].to_numpy(),
        owners["sitting_pk"].to_list(),
        [item.id for item in items],
        frame["choice"].fill_null(-1).to_numpy() if with_choices else None,
    )
    return matrix, owners["learner_pk"].to_numpy()


def file_answers(frame: pl.DataFrame) -> ResponseMatrix:
    """A sitting is a learner's answers under one label or, without a label, on one day. Its id is that pair."""
    frame = frame.with_columns(sitting=pl.coalesce("sitting", pl.col("answered_at").dt.date().cast(pl.String)))
    sittings = frame.select("learner", "sitting").unique(maintain_order=True)
    frame = frame.join(
        sittings.with_row_index("number"), on=["learner", "sitting"], nulls_equal=True, maintain_order="left"
    )
    items = frame["item"].unique(maintain_order=True)
    return ResponseMatrix(
        frame["number"].cast(pl.Int64).to_numpy(),
        frame["item"].cast(pl.Enum(items)).to_physical().cast(pl.Int64).to_numpy(),
        frame["outcome"].to_numpy(),
        sittings.rows(),
        items.to_list(),
        frame["choice"].fill_null(-1).to_numpy(),
    )
