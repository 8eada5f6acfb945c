from typing import Annotated

from fastapi import APIRouter, Query, Response

from lexigauge.features.access.dependencies import AnyKey
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.dependencies import TAKES_FILE, Db, Upload
from lexigauge.features.common.downloads import GIVES_FILE, download
from lexigauge.features.common.paging import Page
from lexigauge.features.responses import exporting, service
from lexigauge.features.responses.schemas import (
    FileOptions,
    Imported,
    LearnerFilter,
    NewResponse,
    NewResponses,
    ResponseQuery,
    StoredResponse,
)
from lexigauge.kit.tables import Format

router = APIRouter(prefix="/v1/banks/{bank}", tags=["responses"])


@router.post("/responses")
def record_response(bank: str, new: NewResponse, caller: AnyKey, database: Db) -> Imported:
    """Store one answer that was given outside a session."""
    return service.record_responses(database, caller, bank, [new])


@router.post("/responses/batch")
def record_responses(bank: str, new: NewResponses, caller: AnyKey, database: Db) -> Imported:
    """Store all of the answers, or none."""
    return service.record_responses(database, caller, bank, new.responses)


@router.post("/responses/import", **TAKES_FILE)
def import_responses(
    bank: str, options: Annotated[FileOptions, Query()], caller: AnyKey, file: Upload, database: Db
) -> Imported:
    """Store a long or wide file of answers, whole or not at all. Answers that are stored already are left out."""
    return service.import_responses(database, caller, bank, file.content, file.media_type, options)


@router.get("/responses")
def list_responses(
    bank: str, page: Annotated[ResponseQuery, Query()], caller: AnyKey, database: Db
) -> Page[StoredResponse]:
    with database.read() as connection:
        return exporting.list_responses(connection, caller, get_bank(connection, caller, bank), page)


@router.get("/exports/responses", **GIVES_FILE)
def export_responses(
    bank: str, caller: AnyKey, database: Db, format: Format = Format.CSV, learner: LearnerFilter = None
) -> Response:
    """Every answer that the key may reach, as a file that imports again."""
    with database.read() as connection:
        answers = exporting.export_responses(connection, caller, get_bank(connection, caller, bank), learner)
    return download(answers, format, f"{bank}-responses")
