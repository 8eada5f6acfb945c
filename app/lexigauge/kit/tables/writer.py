"""A data frame to a file that `read_table` reads back, and in which users' text stays text."""

import io

import polars as pl
import polars.selectors as cs

from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.scratch import scratch_folder
from lexigauge.kit.tables.formats import Format
from lexigauge.kit.tables.formulas import guard
from lexigauge.kit.tables.table import join_list

_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL_CHARACTERS = 1_048_575, 16_384, 32_767


def write_table(frame: pl.DataFrame, format: Format) -> bytes:
    """Times are written in ISO 8601 as UTC, and lists as `Table.lists` reads them."""
    # Headers can be users' text, and polars takes a name such as * or ^a$ for a pattern.
    headers, frame = frame.columns, frame.clone()
    frame.columns = [str(at) for at in range(frame.width)]
    frame = frame.with_columns(
        cs.datetime().dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"),
        (cs.date() | cs.categorical() | cs.enum()).cast(pl.String),
        cs.float().fill_nan(None),
    )
    if format is Format.JSONL:
        frame.columns = headers
        return frame.write_ndjson().encode()
    frame = frame.with_columns(
        pl.Series(lists.name, [join_list(parts) if parts else None for parts in lists.to_list()], pl.String)
        for lists in frame.select(cs.list())
    )
    if format is Format.XLSX:
        return _workbook(frame, headers)
    return _delimited(frame, pl.Series(headers, dtype=pl.String), "\t" if format is Format.TSV else ",")


def _delimited(frame: pl.DataFrame, headers: pl.Series, separator: str) -> bytes:
    # Where Excel splits at semicolons, an unquoted "a;=1+1" would end in a formula.
    risky = any(cells.str.contains("[;\t]").any() for cells in (headers, *frame.select(cs.string())))
    frame = guard(frame)
    frame.columns = guard(headers.to_frame("header")).to_series().to_list()
    output = io.BytesIO()
    # Without the byte order mark, Excel reads UTF-8 as the system's code page. ASCII needs none.
    frame.write_csv(output, separator=separator, quote_style="non_numeric" if risky else "necessary")
    data = output.getvalue()
    return data if data.isascii() else "\ufeff".encode() + data


def _workbook(frame: pl.DataFrame, headers: list[str]) -> bytes:
    import xlsxwriter  # only exports need it, and it is slow to import

    too_long = any((cells.str.len_chars() > _SHEET_CELL_CHARACTERS).any() for cells in frame.select(cs.string()))
    if too_long or frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise TooLargeError("the table has more rows or longer cells than an xlsx sheet holds; export it as CSV")
    output = io.BytesIO()
    with scratch_folder() as folder:
        book = xlsxwriter.Workbook(output, {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder})
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # never a formula or a link
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.width - 1, 16)
        sheet.write_row(0, 0, headers, book.add_format({"bold": True}))
        for at, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(at, 0, row)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps, such as a full disk
    return output.getvalue()
