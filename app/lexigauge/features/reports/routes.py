from typing import Literal

from fastapi import APIRouter, Response

from lexigauge.features.access.dependencies import AnyKey, Staff
from lexigauge.features.banks.service import get_bank
from lexigauge.features.classes.service import get_class
from lexigauge.features.common.dependencies import FILE_CONTENT, Db, Resources
from lexigauge.features.common.downloads import download
from lexigauge.features.essays.writing import refresh_scores
from lexigauge.features.learners.service import get_learner
from lexigauge.features.reports import service
from lexigauge.features.reports.schemas import ClassReport, LearnerReport
from lexigauge.features.reports.spreadsheet import class_table
from lexigauge.kit.tables import Format

router = APIRouter(prefix="/v1/banks/{bank}", tags=["reports"])


@router.get("/learners/{learner}/report")
def get_learner_report(bank: str, learner: str, caller: AnyKey, context: Resources) -> LearnerReport:
    """New answers count at once, with no refit."""
    with context.database.read() as connection:
        found_bank, found = get_bank(connection, caller, bank), get_learner(connection, caller, learner)
    refresh_scores(context, [found.pk])
    with context.database.read() as connection:
        report = service.learner_report(connection, found_bank, found)
    return report if caller.reaches_essays else report.model_copy(update={"writing": []})


@router.get("/classes/{class_id}/report", response_model=ClassReport, responses={200: {"content": FILE_CONTENT}})
def get_class_report(
    bank: str, class_id: str, caller: Staff, database: Db, format: Literal["json", "csv", "xlsx"] = "json"
) -> ClassReport | Response:
    with database.read() as connection:
        school_class = get_class(connection, caller, class_id)
        report = service.class_report(connection, get_bank(connection, caller, bank), school_class)
    return report if format == "json" else download(class_table(report), Format(format), f"{report.name} {report.bank}")
