"""Bringing a database up to this version's tables."""

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from lexigauge.db.database import Database
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.resources import shipped_folder

_MIGRATION_LOCK = 0x1E816A06E


def migrate(database: Database) -> None:
    """Safe to call from several starting processes: one migrates, in one transaction, while the others wait."""
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(f"the database is from a newer Lexigauge; upgrade this one ({error})") from error
