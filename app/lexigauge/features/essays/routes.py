from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Depends, Query, Response

from lexigauge.features.access.caller import Caller
from lexigauge.features.access.dependencies import AnyKey
from lexigauge.features.common.dependencies import TAKES_FILE, Db, Resources, Upload
from lexigauge.features.common.downloads import GIVES_FILE, download
from lexigauge.features.common.paging import Page, PageRequest
from lexigauge.features.common.schemas import Id
from lexigauge.features.essays import comparing, files, service, writing
from lexigauge.features.essays.schemas import (
    EssayLanguage,
    EssayOrder,
    EssaysImported,
    NewEssay,
    OrderRequest,
    StoredEssay,
    WritingHistory,
)
from lexigauge.features.learners.service import get_learner
from lexigauge.kit.errors import ForbiddenError
from lexigauge.kit.tables import Format

router = APIRouter(prefix="/v1", tags=["essays"])

_TAKES_ESSAYS: dict[str, Any] = TAKES_FILE | {"max_body_size": files.LIMITS.file_bytes}


async def _essay_keeper(caller: AnyKey) -> Caller:
    if not caller.reaches_essays:
        raise ForbiddenError("stored essays belong to no bank, so a tutor's key that is limited to banks reaches none")
    return caller


EssayKeeper = Annotated[Caller, Depends(_essay_keeper)]


class EssayFilter(PageRequest):
    learner: Id | None = None
    language: EssayLanguage | None = None


@router.post("/essays/order")
def order_essays(request: OrderRequest, caller: AnyKey, context: Resources) -> EssayOrder:
    """Put 2 to 50 essays by one learner in the order in which they were probably written. Nothing is stored."""
    return comparing.order_essays(context, request)


@router.post("/essays", status_code=201)
def store_essay(new: NewEssay, caller: EssayKeeper, context: Resources, afterwards: BackgroundTasks) -> StoredEssay:
    """Store an essay with its learner and date, or with only a level, for training."""
    with context.database.write() as connection:
        essay = service.store_essay(connection, caller, new)
    if new.learner:
        afterwards.add_task(writing.score_new_essays, context, [new.learner])
    return essay


@router.post("/essays/import", **_TAKES_ESSAYS)
def import_essays(
    caller: EssayKeeper,
    file: Upload,
    context: Resources,
    afterwards: BackgroundTasks,
    language: EssayLanguage | None = None,
) -> EssaysImported:
    """A file with the columns `text`, and `learner` and `written`, or `level`; `prompt` and `language` may be added."""
    counts, learners = files.import_essays(context.database, caller, file.content, file.media_type, language)
    if counts.imported <= writing.MOST_SCORED_ON_IMPORT:
        afterwards.add_task(writing.score_new_essays, context, learners)
    return counts


@router.get("/essays")
def list_essays(page: Annotated[EssayFilter, Query()], caller: EssayKeeper, database: Db) -> Page[StoredEssay]:
    with database.read() as connection:
        return service.list_essays(connection, caller, page, page.learner, page.language)


@router.get("/essays/export", **GIVES_FILE)
def export_essays(
    caller: EssayKeeper,
    database: Db,
    format: Format = Format.CSV,
    learner: Id | None = None,
    language: EssayLanguage | None = None,
) -> Response:
    with database.read() as connection:
        table = files.export_essays(connection, caller, learner, language)
    return download(table, format, "essays")


@router.get("/essays/{essay}")
def get_essay(essay: str, caller: EssayKeeper, database: Db) -> StoredEssay:
    with database.read() as connection:
        return service.get_essay(connection, caller, essay)


@router.delete("/essays/{essay}", status_code=204)
def delete_essay(essay: str, caller: EssayKeeper, database: Db) -> None:
    with database.write() as connection:
        service.delete_essay(connection, caller, essay)


@router.get("/learners/{learner}/writing")
def get_writing_scores(learner: str, caller: EssayKeeper, context: Resources) -> list[WritingHistory]:
    """The writing score over time, for each language. With no worker it gives the scores that are stored."""
    with context.database.read() as connection:
        pk = get_learner(connection, caller, learner).pk
    writing.refresh_scores(context, [pk])
    with context.database.read() as connection:
        return writing.writing_scores(connection, pk)
