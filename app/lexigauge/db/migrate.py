"""Bringing a database up to this version's tables."""

import sqlalchemy as sa

from lexigauge.db.database import Database
from lexigauge.kit.errors import ConflictError
from lexigauge.kit.resources import shipped_folder


def migrate(database: Database) -> None:
    """Safe to call from several starting processes: one migrates, in one transaction, while the others wait."""
    if _is_current(database):
        return
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with database.change_schema() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(f"the database is from a newer Lexigauge; upgrade this one ({error})") from error


def _is_current(database: Database) -> bool:
    """Spares each command alembic's import and the write lock. A migration's file name starts with its number."""
    newest = max(file.name for file in (shipped_folder("migrations") / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        is_migrated = sa.inspect(connection).has_table("alembic_version")
        version = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if is_migrated else None
    return newest.startswith(f"{version}_")
