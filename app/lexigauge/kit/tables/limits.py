"""How large a table may be."""

from dataclasses import dataclass

from lexigauge.kit.errors import TooLargeError

MEGABYTE = 2**20


@dataclass(frozen=True)
class TableLimits:
    file_bytes: int = 256 * MEGABYTE
    unpacked_bytes: int = 512 * MEGABYTE
    rows: int = 5_000_000
    columns: int = 16_384
    cells: int = 50_000_000
    filled_cells: int = 50_000_000
    cell_characters: int = 100_000
    json_depth: int = 8
    json_value_characters: int = 16_000_000

    def check_file_size(self, size: int) -> None:
        if size > self.file_bytes:
            raise TooLargeError(f"the file is larger than the limit of {self.file_bytes / MEGABYTE:g} MB; split it")

    def check_unpacked_size(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise TooLargeError(
                f"the workbook unpacks to more than the limit of {self.unpacked_bytes / MEGABYTE:g} MB; "
                "split it, or save it as CSV"
            )

    def check_json_value(self, length: int) -> None:
        if length > self.json_value_characters:
            raise TooLargeError(
                f"a JSON value is longer than the limit of {self.json_value_characters:,} characters; "
                "write one object on each line"
            )

    def check_shape(self, rows: int, columns: int) -> None:
        _check(rows, self.rows, "rows")
        _check(columns, self.columns, "columns")
        self.check_cells(rows * columns)

    def check_cells(self, cells: int) -> None:
        _check(cells, self.cells, "cells, counting empty ones")

    def check_filled_cells(self, cells: int) -> None:
        _check(cells, self.filled_cells, "filled cells")


def _check(count: int, limit: int, name: str) -> None:
    if count > limit:
        raise TooLargeError(f"the table has more than the limit of {limit:,} {name}; split it")


DEFAULT_LIMITS = TableLimits()
