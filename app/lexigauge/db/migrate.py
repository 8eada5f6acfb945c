"""Bringing a database up to this version's tables."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from lexigauge.db.database import Database
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.resources import shipped_folder


def migrate(database: Database) -> None:
    """Safe to call from several starting processes: one migrates, in one transaction, while the others wait."""
    with database.change_schema() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(f"the database is from a newer Lexigauge; upgrade this one ({error})") from error
