"""Refusing a text file that is past a limit from its bytes, before it is copied or parsed.

Each count errs low, so nothing that the readers would take is refused here. They check the limits exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.tables.limits import TableLimits

_BLOCK_BYTES = 2**19
_LONGEST_CHARACTER = 4

Mask = NDArray[np.bool_]


class _Block(NamedTuple):
    codes: NDArray[np.uint8]
    feeds: Mask
    returns: Mask

    def lines(self, where: Mask | None = None) -> int:
        ends = (self.feeds, self.returns) if where is None else (self.feeds & where, self.returns & where)
        return max(map(int, map(np.count_nonzero, ends)))


class _Lines:
    """The most that any line holds of something, where a line may go on over many blocks."""

    def __init__(self) -> None:
        self.most = self._open = 0

    def include(self, before_each_end: NDArray[np.intp], total: int) -> None:
        counts = np.diff(before_each_end, prepend=-self._open, append=total)
        self.most, self._open = max(self.most, int(counts.max())), int(counts[-1])


def survey_json_lines(data: bytes, limits: TableLimits) -> None:
    rows, lengths = _unended_lines(data), _Lines()
    for block in _blocks(data):
        rows += block.lines()
        limits.check_shape(rows, 1)
        lengths.include(np.flatnonzero(block.feeds | block.returns), len(block.codes))
        limits.check_json_value(lengths.most // _LONGEST_CHARACTER)


def survey_delimited(data: bytes, separator: str, limits: TableLimits) -> int:
    """Gives the most cells that a line would have if none were quoted."""
    rows = cells = filled = 0
    separators, in_quotes = _Lines(), False
    for block in _blocks(data):
        line_ends, splits, quotes = block.feeds | block.returns, block.codes == ord(separator), block.codes == ord('"')
        cell_ends, outside = line_ends | splits, None
        if len(block.codes) > _LONGEST_CHARACTER * limits.cell_characters and not cell_ends.any():
            raise TooLargeError(
                f"row {rows + 1}: a cell is longer than the limit of {limits.cell_characters:,} characters"
            )
        places = np.flatnonzero(splits)
        separators.include(places.searchsorted(np.flatnonzero(line_ends)), len(places))
        limits.check_shape(1, separators.most - limits.cell_characters)  # that many could be inside a quoted cell
        if in_quotes or quotes.any():
            outside = np.logical_xor.accumulate(quotes) == in_quotes
            in_quotes, cell_ends = not outside[-1], cell_ends & outside
        rows += block.lines(outside)
        limits.check_shape(rows + _unended_lines(data), 1)
        cells += int(np.count_nonzero(cell_ends & splits))
        limits.check_cells(cells + rows)
        if limits.filled_cells < limits.cells:
            filled += _filled_cells(block, quotes, cell_ends)
            limits.check_filled_cells(filled)
    return separators.most + 1


def _unended_lines(data: bytes) -> int:
    return int(not data.endswith((b"\n", b"\r")))


def _blocks(data: bytes) -> Iterator[_Block]:
    for start in range(0, len(data), _BLOCK_BYTES):
        codes = np.frombuffer(data, np.uint8)[start : start + _BLOCK_BYTES]
        yield _Block(codes, codes == ord("\n"), codes == ord("\r"))


def _filled_cells(block: _Block, quotes: Mask, cell_ends: Mask) -> int:
    """Those that end with something visible, or with that and a closing quotation mark."""
    visible = (block.codes > ord(" ")) & ~quotes & ~cell_ends
    return int(np.count_nonzero(cell_ends[2:] & (visible[1:-1] | (quotes[1:-1] & visible[:-2]))))
