"""Bytes to a `Table`."""

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from lexigauge.kit.errors import InvalidInputError, TooLargeError
from lexigauge.kit.tables.delimited import find_separator, read_delimited
from lexigauge.kit.tables.formats import Format, charset_of, format_of
from lexigauge.kit.tables.formulas import unguard
from lexigauge.kit.tables.header import SEARCHED_ROWS, ColumnNames
from lexigauge.kit.tables.json_lines import read_json_lines
from lexigauge.kit.tables.limits import DEFAULT_LIMITS, TableLimits
from lexigauge.kit.tables.survey import survey_delimited, survey_json_lines
from lexigauge.kit.tables.table import Table, cell_error
from lexigauge.kit.tables.workbook import read_workbook

# Python's own codecs: some take quadratic time, and some give half a surrogate pair.
_NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")
_HEAD_BYTES = 500_000


def read_table(
    data: bytes,
    kind: str,
    *,
    expect: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    limits: TableLimits = DEFAULT_LIMITS,
) -> Table:
    """Read a file whose `kind` is a media type (which may name a charset) or a file name.

    `expect` names columns that tell the header from a title above it; `aliases` gives other names for any column.
    """
    format = format_of(kind)
    limits.check_file_size(len(data))
    if not data or data.isspace():
        raise InvalidInputError("the file is empty")
    names = ColumnNames(expect, aliases or {})
    if format is Format.XLSX:
        return _below_header(read_workbook(data, names, limits), names, limits)
    if (charset := charset_of(kind) or "utf-8") != "utf-8":
        data = _decode(data, charset).encode()
    if format is Format.JSONL:
        survey_json_lines(data, limits)
        return _checked(*read_json_lines(_tidy(_decode(data)), limits), names, limits)
    head = _tidy(data[:_HEAD_BYTES].decode(errors="ignore"))
    separator = find_separator(head, "\t" if format is Format.TSV else ",", names)
    width = survey_delimited(data, separator, limits)
    grid = read_delimited(_tidy(_decode(data)), separator, width, limits)
    return _below_header(unguard(grid) if b"'" in data else grid, names, limits)


def load_file(path: Path, encoding: str | None = None) -> tuple[bytes, str]:
    """A file's bytes and media type, as they would arrive over HTTP."""
    media_type = format_of(path.name).media_type
    try:
        DEFAULT_LIMITS.check_file_size(path.stat().st_size)
        return path.read_bytes(), f"{media_type}; charset={encoding}" if encoding else media_type
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}") from None


def _decode(data: bytes, encoding: str = "utf-8") -> str:
    advice = 'save it as "CSV UTF-8" or xlsx, or name its encoding'
    try:
        if codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(f"line {line}: the file is not {encoding.upper()} text; {advice}") from None
    except (LookupError, ValueError):
        raise InvalidInputError(f'"{encoding[:40]}" is not a known text encoding') from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InvalidInputError(f"line {line}: the file holds a NUL character, which is not text; {advice}")
    return text


def _tidy(text: str) -> str:
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Tables get copied from chats and READMEs. The fence's line stays, empty, so that rows keep their numbers.
    if not text.startswith("```"):
        return text
    return "\n" + text.partition("\n")[2].rstrip().removesuffix("```")


def _below_header(grid: pl.DataFrame, names: ColumnNames, limits: TableLimits) -> Table:
    header = names.find_header(grid.head(SEARCHED_ROWS).rows())
    if not header.width:
        raise InvalidInputError(f"the file is empty, or has no header in its first {SEARCHED_ROWS} rows")
    headers = [(cell or "").strip() for cell in grid.row(header.position)]
    rows = pl.int_range(header.position + 2, grid.height + 1, dtype=pl.UInt32, eager=True)
    table = _checked(headers, grid.slice(header.position + 1), rows, names, limits)
    last_named = max(at for at, name in enumerate(headers) if name)
    for at in range(last_named + 1, len(headers)):
        # Most often a separator inside an unquoted cell, which has shifted the cells after it.
        stray = table.text(at)
        table.refuse(stray.is_not_null(), at, "{value} has no header; name the column, or quote cells that hold commas")
    return table


def _checked(
    headers: Sequence[str], cells: pl.DataFrame, rows: pl.Series, names: ColumnNames, limits: TableLimits
) -> Table:
    """Drop the empty rows, and refuse cells that no database would take."""
    if not headers:
        raise InvalidInputError("the file is empty")
    for at, header in enumerate(headers):
        if len(header) > limits.cell_characters or "\0" in header:
            raise InvalidInputError(f"column {at + 1}: its name is too long or holds a NUL character")
    cells.columns = [str(at) for at in range(cells.width)]
    stacked = pl.concat(cells.get_columns())
    places, texts = stacked.is_not_null().arg_true(), stacked.drop_nulls()
    too_long = f"the cell is longer than the limit of {limits.cell_characters:,} characters"
    for faulty, problem, error in (
        (texts.str.len_chars() > limits.cell_characters, too_long, TooLargeError),
        (texts.str.contains("\0", literal=True), "the cell holds a NUL character; remove it", InvalidInputError),
    ):
        if faulty.any():
            column, at = divmod(places.filter(faulty)[0], cells.height)
            raise error(str(cell_error(rows[at], headers[column] or column, problem)))
    filled = np.zeros(cells.height, bool)
    filled[places.filter(texts.str.contains(r"\S")).to_numpy() % max(cells.height, 1)] = True
    if not filled.all():
        cells, rows = cells.filter(filled), rows.filter(filled)
    return Table(headers, cells, rows, names)
