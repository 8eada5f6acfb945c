"""Opening the installation that the settings name, for commands that work on its database."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexigauge.features.common.context import Context


def open_installation() -> "Context":
    """Migrated and with the built-in bank, so that any command works on an empty home."""
    from lexigauge.db.migrate import migrate
    from lexigauge.features.banks.built_in import install_english_bank
    from lexigauge.features.common.context import Context
    from lexigauge.kit.settings import read_settings

    context = Context(read_settings())
    migrate(context.database)
    install_english_bank(context.database)
    return context
