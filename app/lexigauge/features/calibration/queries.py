"""Storing and reading a version's item estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.db.tables.banks import items as item_rows
from lexigauge.db.tables.calibration import item_estimates as estimates
from lexigauge.db.tables.responses import responses, sittings
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.calibration.describing import analyses, describe_items
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.psychometrics.calibration import Calibration, CalibrationSettings, ResponseMatrix
from lexigauge.psychometrics.calibration.expectation import Population
from lexigauge.psychometrics.calibration.linking import MeasuredItems
from lexigauge.psychometrics.calibration.priors import StartLine
from lexigauge.psychometrics.calibration.scales import Reference, Scale
from lexigauge.psychometrics.response_model import ItemParameters
from lexigauge.psychometrics.scoring import Mask

_UNMEASURED = {
    "answers": 0,
    "discrimination": 1.0,
    "difficulty": 0.0,
    "guessing": 0.0,
    "ability_mean": 0.0,
    "ability_sd": 1.0,
    "slope_variance": 1.0,
    "covariance": 0.0,
    "intercept_variance": 1.0,
    "miskeyed": False,
    "predicted": None,
}


@dataclass(frozen=True)
class StoredCalibration:
    """A version, item for item beside the bank's current items."""

    reference: Reference
    settings: CalibrationSettings
    miskeyed: Mask
    predicted: dict[int, float]
    last_sitting: int


def has_answers(connection: sa.Connection, bank: Bank) -> bool:
    answered = sa.exists().where(responses.c.sitting_pk == sittings.c.pk)
    return bool(connection.scalar(sa.select(sa.exists().where(sittings.c.bank_pk == bank.pk, answered))))


def version_details(result: Calibration, settings: CalibrationSettings, last_sitting: int) -> dict[str, Any]:
    return {"scale": asdict(result.scale), "settings": asdict(settings), "last_sitting": last_sitting}


def estimate_rows(
    items: Sequence[Item], answers: ResponseMatrix, result: Calibration, predicted: Mapping[int, float]
) -> list[dict[str, Any]]:
    measured = result.measured
    vectors = {
        "answers": answers.item_answers,
        "discrimination": result.items.discrimination,
        "difficulty": result.items.difficulty,
        "guessing": result.items.guessing,
        "ability_mean": measured.ability_mean,
        "ability_sd": measured.ability_sd,
        "slope_variance": measured.covariance[:, 0, 0],
        "covariance": measured.covariance[:, 0, 1],
        "intercept_variance": measured.covariance[:, 1, 1],
    }
    columns = {name: vector.tolist() for name, vector in vectors.items()} | {
        "item_pk": [item.pk for item in items],
        "miskeyed": [any(flag.code == "miskeyed" and flag.quarantine for flag in flags) for flags in result.flags],
        "predicted": [predicted.get(item.pk) for item in items],
        "report": [report.model_dump() for report in describe_items(answers, result)],
        "analysis": analyses(result),
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def store_estimates(connection: sa.Connection, version_id: int, rows: list[dict[str, Any]]) -> None:
    connection.execute(estimates.insert().values(version_pk=version_id), rows)


def read_calibration(connection: sa.Connection, version: ModelVersion, items: Sequence[Item]) -> StoredCalibration:
    found = {row[0]: row[1:] for row in connection.execute(_still_valid(version, *_UNMEASURED))}
    table = np.array([found.get(item.pk, tuple(_UNMEASURED.values())) for item in items], dtype=np.float64)
    column = dict(zip(_UNMEASURED, table.reshape(-1, len(_UNMEASURED)).T, strict=True))
    spreads = [column[name] for name in ("slope_variance", "covariance", "covariance", "intercept_variance")]
    measured = MeasuredItems(
        ItemParameters(column["discrimination"], column["difficulty"], column["guessing"]),
        column["answers"],
        column["ability_mean"],
        column["ability_sd"],
        np.stack(spreads, axis=1).reshape(-1, 2, 2),
    )
    predicted = zip(items, column["predicted"].tolist(), strict=True)
    return StoredCalibration(
        Reference(_scale(**version.details["scale"]), measured),
        CalibrationSettings(**version.details["settings"]),
        column["miskeyed"] > 0,
        {item.pk: value for item, value in predicted if not np.isnan(value)},
        version.details["last_sitting"],
    )


def read_reports(connection: sa.Connection, version: ModelVersion) -> dict[int, dict[str, Any]]:
    return {row.item_pk: row.report for row in connection.execute(_answered(version, "report"))}


def read_item(connection: sa.Connection, version: ModelVersion, item: Item) -> sa.Row[Any] | None:
    return connection.execute(_answered(version, "report", "analysis").where(estimates.c.item_pk == item.pk)).first()


def _answered(version: ModelVersion, *columns: str) -> sa.Select[Any]:
    return _still_valid(version, *columns).where(estimates.c.answers > 0)


def keyed_as_for(version: ModelVersion) -> sa.ColumnElement[bool]:
    """What a version found under an earlier key describes another item."""
    return item_rows.c.rekeyed_at.is_(None) | (item_rows.c.rekeyed_at < version.started_at)


def _still_valid(version: ModelVersion, *columns: str) -> sa.Select[Any]:
    query = sa.select(estimates.c.item_pk, *(estimates.c[name] for name in columns)).join(item_rows)
    return query.where(estimates.c.version_pk == version.id, keyed_as_for(version))


def _scale(scoring_prior: list[float], population: list[float], start_line: list[float], **others: Any) -> Scale:
    prior, line = Population(*scoring_prior), StartLine(*start_line)
    return Scale(scoring_prior=prior, population=Population(*population), start_line=line, **others)
