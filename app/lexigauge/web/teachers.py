"""Teachers as an admin knows them: by the names on their keys."""

import sqlalchemy as sa

from lexigauge.features.access.caller import Caller
from lexigauge.features.access.service import list_keys
from lexigauge.features.common.paging import every_page


def teacher_names(connection: sa.Connection, caller: Caller) -> dict[str, str]:
    """By the id that their classes carry. Only an admin is told any."""
    if caller.role != "admin":
        return {}
    keys = every_page(lambda page: list_keys(connection, page))
    return {key.teacher: key.name or key.teacher for key in keys if key.teacher}
