"""The bank that every installation starts with."""

from contextlib import suppress
from importlib.resources import files

import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.db.tables.banks import banks
from lexigauge.kit.errors import ConflictError

ENGLISH = "english"


def install_english_bank(database: Database) -> None:
    """Only when it is missing: from then on it is the admin's to change."""
    with database.read() as connection:
        if connection.scalar(sa.select(banks.c.pk).where(banks.c.id == ENGLISH)):
            return
    # Every command comes through here, and only the first needs the table reader.
    from lexigauge.features.access.caller import SYSTEM
    from lexigauge.features.banks.item_files import read_items
    from lexigauge.features.banks.items import save_items
    from lexigauge.features.banks.schemas import NewBank
    from lexigauge.features.banks.service import create_bank

    file = read_items(files(__package__).joinpath("english.csv").read_bytes(), "text/csv")
    new = NewBank(id=ENGLISH, language="en", title="English vocabulary")
    with suppress(ConflictError), database.write() as connection:  # another starting process may get there first
        save_items(connection, SYSTEM, create_bank(connection, SYSTEM, new), file.items, file.places)
