from typing import Annotated

from fastapi import APIRouter, Query

from lexigauge.features.access.dependencies import Staff
from lexigauge.features.banks.check import check_items
from lexigauge.features.banks.check_schemas import BankCheck
from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.dependencies import Db
from lexigauge.features.common.schemas import Language

router = APIRouter(prefix="/v1/banks", tags=["banks"])

OptionsLanguage = Annotated[Language | None, Query(description="If the options are translations")]


@router.get("/{bank}/check")
def check_bank(bank: str, caller: Staff, database: Db, options_language: OptionsLanguage = None) -> BankCheck:
    """Find duplicate options, options harder than the word, and keys that an echo or their length gives away."""
    with database.read() as connection:
        found = get_bank(connection, caller, bank)
        items = current_items(connection, found)
    return check_items(items, found.language, options_language)
