"""An xlsx workbook to a grid of cells, after checking that it fits in memory."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

import fastexcel
import numpy as np
import polars as pl
from numpy.typing import NDArray

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables.header import SEARCHED_ROWS, ColumnNames
from lexigauge.kit.tables.limits import TableLimits

_BLOCK_BYTES = 4 * 2**20
_TAG = rb"<(?:\w+:)?"
_FILLED_CELL = re.compile(rb"""r\s*=\s*["']([A-Za-z]+)(\d{1,12})["'](?![^<>]{0,200}/>)""")
_CELL_WITHOUT_ADDRESS = re.compile(_TAG + rb"c(?![^<>]*\sr\s*=)[\s>/]")
_ROW = re.compile(_TAG + rb"""row\b(?:[^<>]*?\sr\s*=\s*["'](\d{1,12}))?""")
_SHARED_TEXT = re.compile(_TAG + rb"si[\s>/]")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*""" + _TAG + rb"v>(\d{1,12})")
_ERROR_CELL = b' t="e"'
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError, fastexcel.FastExcelError)


def read_workbook(data: bytes, names: ColumnNames, limits: TableLimits) -> pl.DataFrame:
    """The first visible sheet that has the expected columns: notes may come before it."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        has_errors = _survey(archive, limits)
        book = fastexcel.read_excel(_errors_as_text(archive) if has_errors else data)
        best, best_rank = pl.DataFrame(), (0, 0)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible != "visible" or not sheet.width:
                continue
            grid = sheet.to_polars()
            header = names.find_header(grid.head(SEARCHED_ROWS).rows())
            if (rank := (header.matches, min(header.width, 2))) > best_rank:
                best, best_rank = grid, rank
            if best_rank == (len(names.expected), 2):
                break
    except _DAMAGE:
        raise InvalidInputError(
            "the file is not an xlsx workbook, or it is damaged or has a password; save it again as .xlsx or CSV"
        ) from None
    return best


def _survey(archive: zipfile.ZipFile, limits: TableLimits) -> bool:
    """Check the workbook's size, and tell whether it has error cells.

    The parser fills in the rectangle around a sheet's cells and copies a shared text at each use. A few kilobytes can
    so ask for more memory than there is, which ends the process instead of raising.
    """
    parts = archive.infolist()
    size = sum(part.file_size for part in parts)
    limits.check_unpacked_size(size)
    shared = b"".join(archive.read(part) for part in parts if "sharedstrings" in part.filename.lower())
    text_sizes = np.diff([*(found.start() for found in _SHARED_TEXT.finditer(shared)), len(shared), len(shared)])
    has_errors = False
    for part in parts:
        extent = _Extent()
        for rows in _blocks_of_rows(archive, part):
            extent.include(rows)
            size += _copied_text(rows, text_sizes)
            limits.check_shape(extent.height, extent.width)
            limits.check_unpacked_size(size)
            has_errors |= _ERROR_CELL in rows
    return has_errors


def _blocks_of_rows(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """A sheet's XML in pieces that end with a row. Other parts give nothing."""
    is_sheet = False
    rest: list[bytes] = []
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            is_sheet |= b"sheetData" in block
            rows, end, tail = block.rpartition(b"row>")
            if end:
                yield b"".join([*rest, rows])
                rest.clear()
            rest.append(tail)
    if is_sheet:
        yield b"".join(rest)


def _errors_as_text(archive: zipfile.ZipFile) -> bytes:
    """The parser gives #DIV/0! as an empty cell, which would pass for "not asked"."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            copy.writestr(name, content.replace(_ERROR_CELL, b' t="str"') if b"sheetData" in content else content)
    return output.getvalue()


def _copied_text(xml: bytes, text_sizes: NDArray[np.int64]) -> int:
    uses = np.fromiter(map(int, _SHARED_TEXT_USE.findall(xml)), np.int64)
    return int(text_sizes.take(uses, mode="clip").sum())


class _Extent:
    """An upper bound on the rows and columns of a sheet, from its XML."""

    def __init__(self) -> None:
        self.height = self.width = 0

    def include(self, xml: bytes) -> None:
        if cells := _FILLED_CELL.findall(xml):
            letters, numbers = zip(*cells, strict=True)
            self.width = max(self.width, *map(_column_number, set(letters)))
            self.height = max(self.height, *map(int, set(numbers)))
        if _CELL_WITHOUT_ADDRESS.search(xml):  # such cells and rows follow the one before
            self.width = max(self.width, *(len(_CELL_WITHOUT_ADDRESS.findall(row)) for row in xml.split(b"row>")))
            for number in _ROW.findall(xml):
                self.height = max(self.height, int(number)) if number else self.height + 1


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-6:-1]))
