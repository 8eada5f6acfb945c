"""Reading a bank's calibration."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.features.banks.items import current_items, get_item
from lexigauge.features.banks.schemas import Bank, Item
from lexigauge.features.calibration import queries
from lexigauge.features.calibration.scale import ACTIVE, BankScale, find_version, load_scale
from lexigauge.features.calibration.schemas import (
    BankCalibration,
    BankItem,
    CurvePoint,
    ItemAnalysis,
    ObservedPoint,
    OptionUse,
)
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.kit.errors import ConflictError, NotFoundError
from lexigauge.psychometrics.calibration.flags import few_answers
from lexigauge.psychometrics.response_model import information, probability_correct

_CURVE_SPAN = np.linspace(-3.5, 3.5, 57)


def require_version(connection: sa.Connection, bank: Bank, version_id: int | None = None) -> ModelVersion:
    """By default the active one."""
    version = find_version(connection, bank, ACTIVE if version_id is None else version_id)
    if version is None:
        raise NotFoundError(f'the bank "{bank.id}" has no active calibration; start a calibration job')
    return version


def get_calibration(connection: sa.Connection, bank: Bank, version_id: int | None = None) -> BankCalibration:
    """It lists the bank's current items. One that the version has not seen has its provisional values."""
    version = require_version(connection, bank, version_id)
    scale, reports = load_scale(connection, bank, version.id), queries.read_reports(connection, version)
    items = [item for item in current_items(connection, bank) if item.pk in scale.position]
    described = [BankItem.model_validate(_describe(item, scale, reports.get(item.pk))) for item in items]
    return BankCalibration(**version.metrics, version=version.id, items=described)


def analyse_item(connection: sa.Connection, bank: Bank, item_id: str) -> ItemAnalysis:
    """An item's curve beside its answers, and who chose which option. Before any calibration, its provisional curve."""
    item, version = get_item(connection, bank, item_id), find_version(connection, bank, ACTIVE)
    scale = load_scale(connection, bank, version.id if version else None)
    if item.pk not in scale.position:
        raise ConflictError(f'the item "{item_id}" has just been changed; ask again')
    row = queries.read_item(connection, version, item) if version else None
    analysis = row.analysis if row else {"observed": [], "options": []}
    theta, parameters = scale.prior_mean + scale.prior_sd * _CURVE_SPAN, scale.items[[scale.position[item.pk]]]
    curve = zip(theta, probability_correct(theta, parameters)[0], information(theta, parameters)[0], strict=True)
    return ItemAnalysis(
        **_describe(item, scale, row.report if row else None),
        curve=[CurvePoint(theta=at, probability=right, information=told) for at, right, told in curve],
        observed=[ObservedPoint(theta=at, share_right=right, answers=n) for at, right, n in analysis["observed"]],
        options=_option_uses(item, analysis["options"]),
    )


def _describe(item: Item, scale: BankScale, report: dict[str, Any] | None) -> dict[str, Any]:
    if report is None:
        position = scale.position[item.pk]
        start = scale.items[position]
        report = {name: getattr(start, name) for name in ("discrimination", "difficulty", "guessing", "intercept")}
        report |= {"difficulty_se": scale.difficulty_se[position], "answers": 0, "provisional": True}
        report["flags"] = [few_answers(0)]
    return report | {"item": item.id, "word": item.word, "status": item.status, "status_reason": item.status_reason}


def _option_uses(item: Item, uses: list[list[Any]]) -> list[OptionUse]:
    total = sum(answers for answers, _ in uses)
    padded = uses + [[0, None]] * len(item.options)
    return [
        OptionUse(option=option, is_key=index == item.key, answers=answers, share=answers / total, mean_ability=ability)
        for index, (option, (answers, ability)) in enumerate(zip(item.options, padded, strict=False))
        if total
    ]
