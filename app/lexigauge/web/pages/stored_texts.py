"""Essays and passages that are kept: uploading, listing and deleting them."""

from fastapi import Response
from starlette.background import BackgroundTask

from lexigauge.features.classes.service import class_names, list_classes
from lexigauge.features.common.dependencies import MAX_FILE_BYTES, Paging
from lexigauge.features.common.downloads import download
from lexigauge.features.common.paging import PageRequest, every_page
from lexigauge.features.common.schemas import Input, parse
from lexigauge.features.essays.files import export_essays, import_essays
from lexigauge.features.essays.schemas import EssayLanguage
from lexigauge.features.essays.service import delete_essay, list_essays
from lexigauge.features.essays.writing import MOST_SCORED_ON_IMPORT, score_new_essays
from lexigauge.features.learners.service import get_learners
from lexigauge.features.passages import library
from lexigauge.features.passages.files import read_passages, read_synonyms
from lexigauge.kit.errors import InvalidInputError, NotFoundError
from lexigauge.kit.tables import Format
from lexigauge.web.rendering import counted
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit, StaffVisit, Visit

router = page_router()

ESSAYS, PASSAGES = "/essays/stored", "/passages/stored"
_USE_IDS = 'the column "learner" takes the ids of a class\'s list, not names'


class EssayFileOptions(Input):
    language: EssayLanguage | None = None


def _show_essays(visit: Visit, page: PageRequest | None = None) -> Response:
    with visit.database.read() as connection:
        essays = list_essays(connection, visit.caller, page or PageRequest())
        authors = get_learners(connection, visit.caller, [one.learner for one in essays.items if one.learner])
        classes = list(every_page(lambda page: list_classes(connection, visit.caller, page)))
    names = {author.id: author.name or author.id for author in authors}
    return visit.show("stored_essays.html", essays=essays, names=names, classes=classes[::-1])


@router.get(ESSAYS)
def stored_essays_page(page: Paging, visit: StaffVisit) -> Response:
    return _show_essays(visit, page)


@router.post(ESSAYS, max_body_size=MAX_FILE_BYTES)
@refused_on(_show_essays)
def upload_essays(visit: StaffVisit) -> Response:
    file, language = visit.file("essays"), parse(EssayFileOptions, visit.given("language")).language
    try:
        counts, learners = import_essays(visit.database, visit.caller, file.content, file.media_type, language)
    except NotFoundError as unknown:
        raise InvalidInputError(f"{unknown}; {_USE_IDS}") from None
    told = f"Imported {counted(counts.imported, 'essay')}. Stored already: {counts.repeated:,}."
    with visit.database.read() as connection:
        if classless := len(learners) - len(class_names(connection, visit.caller, learners)):
            told += f" The file has {counted(classless, 'learner')} in no class; {_USE_IDS}."
    response = visit.go(ESSAYS, told)
    if counts.imported <= MOST_SCORED_ON_IMPORT:
        response.background = BackgroundTask(score_new_essays, visit.context, learners)
    return response


@router.get(f"{ESSAYS}/download")
def download_essays(visit: StaffVisit) -> Response:
    with visit.database.read() as connection:
        essays = export_essays(connection, visit.caller)
    return download(essays, Format.CSV, "essays")


@router.post(f"{ESSAYS}/delete")
@refused_on(_show_essays)
def discard_essay(visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        delete_essay(connection, visit.caller, visit.typed.get("essay", ""))
    return visit.go(visit.here or ESSAYS, "The essay was deleted.")


def _show_passages(visit: Visit, page: PageRequest | None = None) -> Response:
    with visit.database.read() as connection:
        passages = library.list_passages(connection, page or PageRequest())
    return visit.show("admin/passages.html", passages=passages)


@router.get(PASSAGES)
def stored_passages_page(page: Paging, visit: AdminVisit) -> Response:
    return _show_passages(visit, page)


@router.post(PASSAGES, max_body_size=MAX_FILE_BYTES)
@refused_on(_show_passages)
def upload_passages(visit: AdminVisit) -> Response:
    file = visit.file("passages")
    passages = read_passages(file.content, file.media_type)
    with visit.database.write() as connection:
        stored = library.store_passages(connection, visit.caller, passages)
    told = f"Imported {counted(stored.passages, 'passage')} ({stored.new_passages:,} new)"
    return visit.go(PASSAGES, f"{told} with {counted(stored.statements, 'statement')}.")


@router.post(f"{PASSAGES}/synonyms", max_body_size=MAX_FILE_BYTES)
@refused_on(_show_passages)
def upload_synonyms(visit: AdminVisit) -> Response:
    file = visit.file("synonyms")
    sets = read_synonyms(file.content, file.media_type)
    with visit.database.write() as connection:
        stored = library.replace_synonyms(connection, visit.caller, sets)
    return visit.go(PASSAGES, f"Training now uses {counted(stored.sets, 'set')} of synonyms.")


@router.post(f"{PASSAGES}/delete")
@refused_on(_show_passages)
def discard_passage(visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        library.delete_passage(connection, visit.caller, visit.typed.get("passage", ""))
    return visit.go(visit.here or PASSAGES, "The passage was deleted.")
