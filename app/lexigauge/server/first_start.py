"""What a new installation is given."""

from lexigauge.features.access.service import create_first_key
from lexigauge.features.common.context import Context


def prepare(context: Context) -> str | None:
    """Returns the first admin key, if there was none."""
    with context.database.write() as connection:
        issued = create_first_key(connection)
    return issued.key if issued else None
