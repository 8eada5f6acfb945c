from fastapi import APIRouter, Response

from lexigauge.features.access.dependencies import Staff
from lexigauge.features.classes import roster
from lexigauge.features.classes.service import get_class
from lexigauge.features.common.dependencies import TAKES_FILE, Db, Upload
from lexigauge.features.common.downloads import GIVES_FILE, download
from lexigauge.kit.tables import Format

router = APIRouter(prefix="/v1/classes/{class_id}", tags=["classes"])


@router.post("/learners/import", **TAKES_FILE)
def import_roster(class_id: str, caller: Staff, file: Upload, database: Db) -> roster.ImportedRoster:
    """Add the learners that a file names. New ones get generated ids, and the same file twice adds nobody."""
    return roster.import_roster(database, caller, class_id, file.content, file.media_type)


@router.get("/exports/learners", **GIVES_FILE)
def export_roster(class_id: str, caller: Staff, database: Db, format: Format = Format.CSV) -> Response:
    """The members with their ids, which a file of their answers needs."""
    with database.read() as connection:
        members = roster.export_roster(connection, get_class(connection, caller, class_id))
    return download(members, format, f"{class_id}-learners")
