"""A bank's items from a file, and back to one."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
import sqlalchemy as sa
from pydantic import ValidationError

from lexigauge.db.database import Database
from lexigauge.features.access.caller import Caller
from lexigauge.features.banks.items import current_items, save_items
from lexigauge.features.banks.schemas import Bank, NewItem, SavedItems
from lexigauge.features.banks.service import get_bank
from lexigauge.features.common.schemas import MAX_ID_LENGTH, describe
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table, read_table
from lexigauge.kit.tables.header import name_key
from lexigauge.kit.tables.limits import DEFAULT_LIMITS
from lexigauge.kit.tables.table import keywords, quoted

_LIMITS = replace(DEFAULT_LIMITS, rows=100_000, columns=200)
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["item", "word", "sentence"], pl.String),
    "start": pl.Int64,
    "options": pl.List(pl.String),
    **dict.fromkeys(["answer", "sense"], pl.String),
    "tags": pl.List(pl.String),
    "rank": pl.Int64,
    "difficulty": pl.Float64,
}
_ALIASES = {
    "item": ["item_id", "id"],
    "word": ["target_word", "token"],
    "options": ["choices"],
    "answer": ["correct_answer", "key"],
}
_OPTION_COLUMN = re.compile(r"(option|choice)(\d{1,2}|[a-z])")
_DISTRACTOR_COLUMN = re.compile(r"distractor(\d{1,2}|[a-z])?")
_EXTRA_PREFIX = "extra:"


@dataclass(frozen=True)
class ItemFile:
    items: list[NewItem]
    places: list[str]


def import_items(database: Database, caller: Caller, bank_id: str, content: bytes, kind: str) -> SavedItems:
    """Create and change items by id. The file is read before the transaction opens, so no writer waits for that."""
    caller.require("admin")
    file = read_items(content, kind)
    with database.write() as connection:
        return save_items(connection, caller, get_bank(connection, caller, bank_id), file.items, file.places)


def read_items(content: bytes, kind: str) -> ItemFile:
    """A column that the file lacks is left unset, so that a second import keeps what the first one gave."""
    table = read_table(content, kind, expect=["item"], aliases=_ALIASES, limits=_LIMITS)
    fields: dict[str, Any] = {"id": table.ids("item", MAX_ID_LENGTH, required=True)}
    if not len(table):
        raise InvalidInputError("the file has a header but no items")
    readers = {"word": table.text, "sentence": table.text, "answer": table.text, "rank": table.integers}
    fields |= {name: read(name) for name, read in (readers | {"difficulty": table.numbers}).items() if name in table}
    if "start" in table:
        fields["start"] = _starts(table)
    if "sense" in table:
        fields["sense"] = keywords(table.text("sense"))
    if "tags" in table:
        fields["tags"] = table.lists("tags").fill_null([]).to_list()
    options, option_columns = _options(table)
    if options is not None:
        fields["options"] = options
    if extras := _extras(table, {table.position(name) for name in _COLUMNS} | set(option_columns)):
        fields["extra"] = extras
    rows = (dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True))
    return ItemFile([_item(table, at, row) for at, row in enumerate(rows)], [f"row {row}" for row in table.rows])


def export_items(connection: sa.Connection, bank: Bank) -> pl.DataFrame:
    items = current_items(connection, bank)
    columns = [
        pl.Series(name, [getattr(item, "id" if name == "item" else name) for item in items], dtype)
        for name, dtype in _COLUMNS.items()
    ]
    for name in dict.fromkeys(name for item in items for name in item.extra):
        header = _EXTRA_PREFIX + name if _is_reserved(name) else name
        columns.append(pl.Series(header, [item.extra.get(name) for item in items], pl.String))
    return pl.DataFrame(columns)


def _item(table: Table, index: int, values: dict[str, Any]) -> NewItem:
    try:
        return NewItem.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        field, *inside = fault["loc"]
        column = {"id": "item", "extra": inside and inside[0]}.get(str(field)) or field
        raise table.error(index, str(column), describe({**fault, "loc": ()})) from None


def _starts(table: Table) -> list[int | None]:
    """Trimming a sentence or composing its accents moves its word, so an offset into the original moves too."""
    starts = []
    cells = table.integers("start"), table.verbatim("sentence"), table.text("word")
    for start, sentence, word in zip(*cells, strict=True):
        if start and sentence and word and _composed(sentence[start:]).casefold().startswith(word.casefold()):
            start = len(_composed(sentence[:start].lstrip()))
        starts.append(start)
    return starts


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _options(table: Table) -> tuple[list[list[str]] | None, list[int]]:
    """From one cell, from a column each, or from the answer and its distractors. Also the columns used."""
    keys = {at: name_key(header) for at, header in enumerate(table.headers)}
    # By name, so that the options keep their order however the columns are arranged.
    by_name = sorted(keys, key=lambda at: (len(keys[at]), keys[at]))
    numbered = [at for at in by_name if _OPTION_COLUMN.fullmatch(keys[at]) and keys[at] not in ("options", "choices")]
    lettered = [at for at in by_name if keys[at] in "abcdef" and len(keys[at]) == 1]
    distractors = [at for at in by_name if _DISTRACTOR_COLUMN.fullmatch(keys[at])]
    if "options" in table:
        if numbered:
            raise InvalidInputError(f'options are in both "options" and {quoted(table.headers[numbered[0]])}; keep one')
        return table.lists("options").fill_null([]).to_list(), []
    if columns := numbered or (lettered if len(lettered) > 1 and "answer" in table else []):
        cells = zip(*map(table.text, columns), strict=True)
        return [[option for option in row if option] for row in cells], columns
    if distractors:
        cells = zip(
            table.text("answer", required=True), *(table.lists(at).to_list() for at in distractors), strict=True
        )
        return [[answer, *(option for part in parts for option in part or ())] for answer, *parts in cells], distractors
    return None, []


def _extras(table: Table, used: set[int | None]) -> list[dict[str, str]]:
    columns = {}
    for at, header in enumerate(table.headers):
        if header and at not in used:
            name = header.removeprefix(_EXTRA_PREFIX)
            if name in columns:
                raise InvalidInputError(f"two columns are named {quoted(name)}; keep one")
            columns[name] = table.text(at)
    rows = zip(*columns.values(), strict=True)
    return [{name: cell for name, cell in zip(columns, row, strict=True) if cell} for row in rows]


def _is_reserved(name: str) -> bool:
    key = name_key(name)
    taken = key in map(name_key, _COLUMNS) or _OPTION_COLUMN.fullmatch(key)
    return bool(taken) or name.startswith(_EXTRA_PREFIX)
