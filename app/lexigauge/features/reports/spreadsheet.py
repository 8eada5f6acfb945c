"""A class report as a table with a row per learner."""

from typing import Any

import polars as pl

from lexigauge.features.reports.schemas import ClassReport, Standing

_COLUMNS: dict[str, Any] = {
    "learner": pl.String,
    "name": pl.String,
    "answers": pl.Int64,
    "sittings": pl.Int64,
    "last_tested_at": pl.Datetime("us", "UTC"),
    "theta": pl.Float64,
    "se": pl.Float64,
    "percentile": pl.Float64,
    "embedding_ability": pl.Float64,
    "vocabulary_size": pl.Int64,
    "size_low": pl.Int64,
    "size_high": pl.Int64,
    "cefr": pl.String,
    "change": pl.Float64,
    "change_exceeds_error": pl.Boolean,
    "doubts": pl.List(pl.String),
    "provisional": pl.Boolean,
    "simulated": pl.Boolean,
}


def class_table(report: ClassReport) -> pl.DataFrame:
    bands = [f"known_{band.first_rank}_to_{band.last_rank}" for band in report.summary.bands]
    rows = [_row(standing, bands) for standing in report.learners]
    frame = pl.DataFrame(rows, schema=_COLUMNS | dict.fromkeys(bands, pl.Float64))
    return frame.with_columns(pl.col(pl.Float64).round(3))


def _row(standing: Standing, bands: list[str]) -> dict[str, Any]:
    row = {name: value for name, value in standing if name in _COLUMNS}
    row |= {
        "last_tested_at": standing.last_tested_at and standing.last_tested_at.replace(microsecond=0),
        "embedding_ability": standing.embedding_ability and standing.embedding_ability.score,
        "vocabulary_size": None,
        "doubts": [doubt.value for doubt in standing.doubts],
    }
    # An untested learner's cells stay empty, since a spreadsheet would average the prior in with real results.
    if standing.sittings:
        row |= dict(standing.ability)
    if size := standing.vocabulary_size:
        row |= {"vocabulary_size": size.estimate, "size_low": size.low, "size_high": size.high, "cefr": size.cefr}
        row |= {name: band.known for name, band in zip(bands, size.bands, strict=True)}
    if change := standing.change:
        row |= {"change": change.difference, "change_exceeds_error": change.exceeds_error}
    return row
