"""Answering with a table as a file."""

from typing import Any
from urllib.parse import quote

import polars as pl
from fastapi import Response

from lexigauge.features.common.dependencies import FILE_CONTENT
from lexigauge.kit.tables import Format, write_table

GIVES_FILE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": FILE_CONTENT}}}
"""Route options for a download: `@router.get(path, **GIVES_FILE)`."""


def download(table: pl.DataFrame, format: Format, name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.{format}"
    return Response(
        write_table(table, format), media_type=format.media_type, headers={"Content-Disposition": disposition}
    )
