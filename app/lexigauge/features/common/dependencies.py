"""What routes ask FastAPI for. These are `async` only because a plain function would cost a hop to a thread."""

import io
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request

from lexigauge.db.database import Database
from lexigauge.features.common.context import Context
from lexigauge.features.common.paging import PageRequest

MAX_JSON_BYTES = 4 * 2**20
MAX_FILE_BYTES = 256 * 2**20

_FILE_TYPES = (
    "text/csv",
    "text/tab-separated-values",
    "application/x-ndjson",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
)
FILE_CONTENT = {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in _FILE_TYPES}
TAKES_FILE: dict[str, Any] = {
    "max_body_size": MAX_FILE_BYTES,
    "openapi_extra": {"requestBody": {"required": True, "content": FILE_CONTENT}},
}
"""Route options for a file sent as the raw body: `@router.post(path, **TAKES_FILE)`."""


@dataclass(frozen=True)
class UploadedFile:
    content: bytes
    media_type: str


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _database(request: Request) -> Database:
    return (await _context(request)).database


async def _upload(request: Request) -> UploadedFile:
    content = io.BytesIO()  # `request.body()` would hold the file twice
    async for chunk in request.stream():
        content.write(chunk)
    return UploadedFile(content.getvalue(), request.headers.get("content-type", ""))


Resources = Annotated[Context, Depends(_context)]
Db = Annotated[Database, Depends(_database)]
Paging = Annotated[PageRequest, Query()]
Upload = Annotated[UploadedFile, Depends(_upload)]
"""Name it after the caller in a route's parameters, so that a stranger's file is never read."""
