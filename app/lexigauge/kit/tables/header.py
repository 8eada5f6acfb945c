"""Finding the header among titles and notes, and matching its names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

SEARCHED_ROWS = 50

Rows = Sequence[Sequence[str | None]]


def name_key(name: str) -> str:
    """ "Answered at", "answered_at" and "AnsweredAt" are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


class HeaderRow(NamedTuple):
    matches: int
    width: int
    position: int


@dataclass(frozen=True)
class ColumnNames:
    """What the caller knows of the header: names that mark it, and other spellings of any name."""

    expected: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def spellings(self, name: str) -> list[str]:
        return [name_key(spelling) for spelling in (name, *self.aliases.get(name, ()))]

    def find_header(self, rows: Rows) -> HeaderRow:
        """The first row with the most expected names, preferring one as wide as the table: titles are narrower."""
        filled = [[cell for cell in row if cell and cell.strip()] for row in rows]
        widest = max(map(len, filled), default=0)
        # One less, since R and pandas leave the first column unnamed.
        full_width = max(widest - 1, min(widest, 2))
        candidates = [HeaderRow(self._matches(cells), len(cells), at) for at, cells in enumerate(filled)]
        return max(candidates, key=lambda row: (row.matches, row.width >= full_width), default=HeaderRow(0, 0, 0))

    def _matches(self, cells: Sequence[str]) -> int:
        keys = {name_key(cell) for cell in set(cells) if len(cell) < 100}
        return sum(not keys.isdisjoint(self.spellings(name)) for name in self.expected)
