"""Paging by cursor, which neither skips nor repeats a record when others are added meanwhile."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel, Field

Record = TypeVar("Record")


class PageRequest(BaseModel):
    limit: int = Field(100, ge=1, le=1000)
    after: str | None = Field(None, pattern=r"^[0-9]{1,18}$", description="`next` of the page before")


class Page(BaseModel, Generic[Record]):
    items: list[Record]
    next: str | None = Field(description="Pass as `after` for the next page; null on the last")


def fetch_page(
    connection: sa.Connection,
    query: sa.Select[Any],
    pk: sa.ColumnElement[int],
    request: PageRequest,
    build: Callable[[Any], Record],
    *,
    newest_first: bool = False,
) -> Page[Record]:
    if request.after:
        query = query.where(pk < int(request.after) if newest_first else pk > int(request.after))
    query = query.add_columns(pk.label("cursor")).order_by(pk.desc() if newest_first else pk)
    rows = connection.execute(query.limit(request.limit + 1)).all()
    shown = rows[: request.limit]
    return Page(items=[build(row) for row in shown], next=str(shown[-1].cursor) if len(rows) > len(shown) else None)


def every_page(fetch: Callable[[PageRequest], Page[Record]]) -> Iterator[Record]:
    page = fetch(PageRequest(limit=1000))
    yield from page.items
    while page.next:
        page = fetch(PageRequest(limit=1000, after=page.next))
        yield from page.items
