"""CSV and TSV text to a grid of cells, a row for each row that a spreadsheet would show."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice, zip_longest

import polars as pl

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables.header import SEARCHED_ROWS, ColumnNames
from lexigauge.kit.tables.limits import TableLimits

_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\t]*\n', re.IGNORECASE)
_CHUNK_ROWS = 500


def find_separator(head: str, usual: str, names: ColumnNames) -> str:
    """The declared one, or that under which the header shows: the data's own commas would mislead a sniffer."""
    if declared := _SEPARATOR_LINE.match(head):
        return declared[1]
    lines = head.split("\n", SEARCHED_ROWS)[:SEARCHED_ROWS]

    def clarity(separator: str) -> tuple[int, int, int]:
        header = names.find_header([line.split(separator) for line in lines])
        lines_split = sum(separator in line for line in lines)
        return header.matches, header.width if header.matches else 0, lines_split

    return max(dict.fromkeys([usual, ",", ";", "\t"]), key=clarity)


def read_delimited(text: str, separator: str, width: int, limits: TableLimits) -> pl.DataFrame:
    """No line has more than `width` cells."""
    if declared := _SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
    if '"' not in text:
        return _read_unquoted(text, separator, width, limits)
    if separator != "\t":
        return _read_quoted(text, separator, limits)
    # Spreadsheets quote TSV as they do CSV, but corpora do not, and their sentences may open with a quotation mark.
    with suppress(_QuotingError):
        grid = _read_quoted(text, separator, limits)
        swallowed_rows = pl.any_horizontal(pl.all().str.contains(r"(?s)\t.*\n|\n.*\t")).any()
        if text.startswith('"') or not grid.select(swallowed_rows).item():
            return grid
    return _read_unquoted(text, separator, width, limits)


class _QuotingError(InvalidInputError):
    pass


def _read_unquoted(text: str, separator: str, width: int, limits: TableLimits) -> pl.DataFrame:
    """Without quoting every line is a row, and polars reads those many times faster than `csv` does."""
    limits.check_shape(text.count("\n") + (not text.endswith("\n")), width)
    # The added first line fixes the width, whatever title comes next.
    header = separator.join(map(str, range(width)))
    source = f"{header}\n{text}".encode()
    return pl.read_csv(source, separator=separator, quote_char=None, infer_schema=False)


def _read_quoted(text: str, separator: str, limits: TableLimits) -> pl.DataFrame:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a StringIO takes four bytes a character
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    chunks: list[pl.DataFrame] = []
    height = width = 0
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(row or [""] for row in islice(reader, _CHUNK_ROWS))
        except csv.Error as error:
            raise _explain(error, height + len(rows) + 1, limits) from None
        if not rows:
            return pl.concat(chunks, how="diagonal", rechunk=True)
        height, width = height + len(rows), max(width, *map(len, rows))
        limits.check_shape(height, width)
        columns = enumerate(zip_longest(*rows))
        chunks.append(pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in columns]))


def _explain(error: csv.Error, row: int, limits: TableLimits) -> InvalidInputError:
    if "field limit" in str(error):
        return _QuotingError(
            f"row {row}: a cell is longer than the limit of {limits.cell_characters:,} characters, "
            "or a quotation mark is never closed"
        )
    return _QuotingError(
        f'row {row}: a cell opens with a quotation mark but does not end with one; quote the whole cell, and write "" '
        "for each quotation mark inside it"
    )
