from fastapi import APIRouter, Response

from lexigauge.features.access.dependencies import Admin, AnyKey
from lexigauge.features.banks import item_files
from lexigauge.features.banks.schemas import SavedItems
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.dependencies import TAKES_FILE, Db, Upload
from lexigauge.features.common.downloads import GIVES_FILE, download
from lexigauge.kit.tables import Format

router = APIRouter(prefix="/v1/banks/{bank}", tags=["banks"])


@router.post("/items/import", **TAKES_FILE)
def import_items(bank: str, caller: Admin, file: Upload, database: Db) -> SavedItems:
    """Create and change items by id, all of them or none. Columns that the file lacks stay as they are."""
    return item_files.import_items(database, caller, bank, file.content, file.media_type)


@router.get("/exports/items", **GIVES_FILE)
def export_items(bank: str, caller: AnyKey, database: Db, format: Format = Format.CSV) -> Response:
    """The current items, as a file that imports again."""
    with database.read() as connection:
        items = item_files.export_items(connection, get_bank(connection, caller, bank))
    return download(items, format, f"{bank}-items")
