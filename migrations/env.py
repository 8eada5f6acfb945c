"""Runs the migrations on the connection that `lexigauge` passes in, or on the database that the settings name."""

from alembic import context

from lexigauge.db.columns import Key, UtcTime, all_tables
from lexigauge.db.database import Database
from lexigauge.kit.settings import read_settings


def render_item(kind, item, autogen_context):
    """Keep application types out of migrations, which must outlive them."""
    if kind == "type" and isinstance(item, UtcTime):
        return "sa.DateTime(timezone=True)"
    if kind == "type" and item is Key:
        return 'sa.BigInteger().with_variant(sa.Integer(), "sqlite")'
    return False


def run(connection):
    context.configure(connection=connection, target_metadata=all_tables(), render_item=render_item)
    context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    run(given)
else:
    with Database(read_settings().database_location()).change_schema() as opened:
        run(opened)
