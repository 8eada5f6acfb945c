from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin, AnyKey
from lexigauge.features.common.dependencies import TAKES_FILE, Db, Paging, Resources, Upload
from lexigauge.features.common.paging import Page
from lexigauge.features.passages import accuracy, files, library, marking, scoring
from lexigauge.features.passages.schemas import (
    Accuracy,
    ImportedPassages,
    ImportedSynonyms,
    MarkRequest,
    Marks,
    PassageScore,
    ScoreRequest,
    StoredPassage,
)

router = APIRouter(prefix="/v1/passages", tags=["passages"])


@router.post("/score")
def score_passage(request: ScoreRequest, caller: AnyKey, context: Resources) -> PassageScore:
    """Judge statements against a Korean passage, and answer the question if there is one. Nothing is stored."""
    return scoring.score_passage(context, request)


@router.get("/accuracy")
def get_passage_accuracy(caller: AnyKey, context: Resources) -> Accuracy:
    return accuracy.measured_accuracy(context)


@router.post("/mark")
def mark_reading(request: MarkRequest, caller: AnyKey, database: Db) -> Marks:
    """Mark a learner's choice or judgements against the key. No model takes part."""
    return marking.mark(database, caller, request)


@router.post("/import", **TAKES_FILE)
def import_passages(caller: Admin, file: Upload, database: Db) -> ImportedPassages:
    """Training data: the column `passage`, and optionally `statement` and `label`."""
    passages = files.read_passages(file.content, file.media_type)
    with database.write() as connection:
        return library.store_passages(connection, caller, passages)


@router.post("/synonyms/import", **TAKES_FILE)
def import_synonyms(caller: Admin, file: Upload, database: Db) -> ImportedSynonyms:
    """Replaces the synonyms that training augments with: the column `synonyms`, split by `|`, and optionally `word`."""
    sets = files.read_synonyms(file.content, file.media_type)
    with database.write() as connection:
        return library.replace_synonyms(connection, caller, sets)


@router.get("")
def list_passages(page: Paging, caller: Admin, database: Db) -> Page[StoredPassage]:
    with database.read() as connection:
        return library.list_passages(connection, page)


@router.delete("/stored/{passage}", status_code=204)
def delete_passage(passage: str, caller: Admin, database: Db) -> None:
    """Its statements go too. Trained versions stay as they are."""
    with database.write() as connection:
        library.delete_passage(connection, caller, passage)
