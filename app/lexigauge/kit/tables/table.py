"""A table of text, and its columns as the types that imports need."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

import polars as pl

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import dates, numbers
from lexigauge.kit.tables.header import ColumnNames, name_key
from lexigauge.kit.tables.json_lines import cell_text

Column = str | int
"""A name, matched whatever its case and spacing, or a position."""

_SCORES = {
    **dict.fromkeys(["1", "true", "yes", "right", "correct"], 1),
    **dict.fromkeys(["0", "false", "no", "wrong", "incorrect"], 0),
}
_TOTALS = ("Total", "Totals", "TOTAL", "Grand Total", "Average", "AVERAGE", "Mean")
MISSING_VALUES = ("na", "n/a", "nan", "#n/a", "null")
"""How R, pandas and spreadsheets write a missing score, number or date. Text columns keep them as text."""


def quoted(value: object) -> str:
    """A user's value for a message: short, and with no control characters."""
    text = str(value)
    return json.dumps(text if len(text) <= 60 else text[:57] + "...", ensure_ascii=False)


def cell_error(row: int, column: Column, problem: str) -> InvalidInputError:
    where = quoted(column) if isinstance(column, str) else column + 1
    return InvalidInputError(f"row {row}, column {where}: {problem}")


def clean(cells: pl.Series) -> pl.Series:
    """Without outer spaces, with composed accents, and null where empty."""
    cells = cells.str.strip_chars()
    if not _is_ascii(cells):
        cells = cells.str.normalize("NFC")
    return cells.set(cells == "", None) if (cells == "").any() else cells


def _is_ascii(cells: pl.Series) -> bool:
    return cells.str.len_bytes().equals(cells.str.len_chars())


def keywords(cells: pl.Series) -> pl.Series:
    """Cells as they compare with keywords: in lower case and ordinary width."""
    distinct = cells.drop_nulls().unique()
    return cells.replace(distinct, distinct.str.normalize("NFKC").str.to_lowercase())


def as_scores(cells: pl.Series) -> pl.Series:
    """1 or 0, and null for whatever is not a score."""
    words = keywords(cells).str.replace(r"^([01])(?:[.,]0+)?(?:e[+-]?0+)?$", "${1}")
    return words.replace_strict(_SCORES, default=None, return_dtype=pl.Int8)


class Table:
    """Columns come back as polars series with nulls for empty cells, and an absent column is all nulls.

    With `required`, an absent column or an empty cell is an error. Errors name the row as a spreadsheet shows it.
    """

    def __init__(self, headers: Sequence[str], cells: pl.DataFrame, rows: pl.Series, names: ColumnNames) -> None:
        self.headers = clean(pl.Series(headers, dtype=pl.String)).fill_null("").to_list()
        self.rows = rows.alias("row")
        self._cells = cells
        self._names = names
        self._keys = [name_key(header) for header in self.headers]

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return self.position(name) is not None

    def position(self, column: Column) -> int | None:
        if isinstance(column, int):
            return column
        for key in self._names.spellings(column):
            if self._keys.count(key) > 1:
                raise InvalidInputError(
                    f"two columns are named {quoted(self.headers[self._keys.index(key)])}; keep one"
                )
            if key in self._keys:
                return self._keys.index(key)
        return None

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self:
                found = ", ".join(quoted(header) for header in self.headers[:12] if header)
                raise InvalidInputError(f'the file has no column "{name}"; its header has {found}')

    def error(self, index: int, column: Column, problem: str) -> InvalidInputError:
        """The error to raise about the cell at `index` (from 0) of a column."""
        at = self.position(column)
        return cell_error(self.rows[index], column if at is None else self.headers[at] or at, problem)

    def refuse(self, faulty: pl.Series, column: Column, problem: str) -> None:
        """Raise for the first row where `faulty` is true. `{value}` in `problem` stands for the cell."""
        if faulty.any():
            index = faulty.arg_true()[0]
            raise self.error(index, column, problem.replace("{value}", quoted(self.text(column)[index])))

    def verbatim(self, column: Column) -> pl.Series:
        at = self.position(column)
        cells = pl.repeat(None, len(self), dtype=pl.String, eager=True) if at is None else self._cells.to_series(at)
        return cells.alias(str(column))

    def text(self, column: Column, *, required: bool = False) -> pl.Series:
        cells = clean(self.verbatim(column))
        if required:
            if isinstance(column, str):
                self.require(column)
            self.refuse(cells.is_null(), column, "the cell is empty; fill it in or delete the row")
        return cells

    def ids(self, column: Column, longest: int, *, required: bool = False) -> pl.Series:
        """Text that names a record. A no-break space from a web page must not make it another one."""
        cells = self.text(column, required=required)
        if not _is_ascii(cells):
            cells = cells.str.replace_all("\u00a0", " ", literal=True)
        self.refuse(cells.str.len_chars() > longest, column, f"{{value}} is longer than {longest} characters")
        if len(self) > 1 and cells[-1] in _TOTALS:
            others = "".join(cell for cell in self._cells.row(-1) if cell and cell.strip() != cells[-1])
            if others and not any(character.isalpha() for character in others):
                raise self.error(len(self) - 1, column, f"{quoted(cells[-1])} is a row of totals; delete it")
        return cells

    def stacked(self, positions: Sequence[int]) -> pl.DataFrame:
        """The filled cells of many columns, one after another: `index` (the row, from 0), `position` and `text`."""
        cells = pl.concat([self._cells.to_series(at) for at in positions])
        filled = cells.is_not_null().arg_true()
        height = max(len(self), 1)
        columns = {"index": filled % height, "position": pl.Series(positions).gather(filled // height)}
        return pl.DataFrame({**columns, "text": clean(cells.drop_nulls())}).drop_nulls("text")

    def scores(self, column: Column, *, required: bool = False) -> pl.Series:
        """1 or 0, from 1/0, true/false or yes/no."""
        return self._typed(column, required, as_scores, "{value} is not a score; use 1 or 0, or leave it empty")

    def numbers(self, column: Column, *, required: bool = False) -> pl.Series:
        """Finite floats, written with a decimal point or a decimal comma."""
        return self._typed(column, required, numbers.parse_numbers, "{value} is not a number", numbers.ambiguous)

    def integers(self, column: Column, *, required: bool = False) -> pl.Series:
        return self._typed(column, required, numbers.parse_integers, "{value} is not a whole number such as 1200")

    def dates(self, column: Column, *, required: bool = False) -> pl.Series:
        """Instants in UTC. A time with no offset is taken as UTC, and a date alone as its midnight."""
        problem = "{value} is not a date; write it like 2025-01-31 or 2025-01-31 14:30"
        return self._typed(column, required, dates.parse_dates, problem, dates.ambiguous)

    def lists(self, column: Column, *, required: bool = False) -> pl.Series:
        """Lists of text, from a JSON array or from parts split by |."""
        cells = self.text(column, required=required)
        return pl.Series(cells.name, [cell and split_list(cell) for cell in cells], pl.List(pl.String))

    def _typed(
        self,
        column: Column,
        required: bool,
        parse: Callable[[pl.Series], pl.Series],
        problem: str,
        ambiguous: Callable[[pl.Series], tuple[pl.Series, str]] | None = None,
    ) -> pl.Series:
        cells = self.text(column, required=required)
        distinct = cells.drop_nulls().unique()
        spelled = distinct.str.normalize("NFKC").str.to_lowercase()
        if ambiguous:
            doubtful, doubt = ambiguous(spelled)
            self.refuse(cells.is_in(distinct.filter(doubtful).implode()), column, doubt)
        values = parse(spelled)
        unread = values.is_null() if required else values.is_null() & ~spelled.is_in(MISSING_VALUES)
        self.refuse(cells.is_in(distinct.filter(unread).implode()), column, problem)
        return cells.replace_strict(distinct, values, default=None, return_dtype=values.dtype).cast(values.dtype)


def split_list(cell: str) -> list[str]:
    parts: Sequence[str | None] = cell.split("|")
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            listed = [cell_text(part) for part in json.loads(cell)]
            "".join(filter(None, listed)).encode()  # half a surrogate pair is no text, so then this is no list
            parts = listed
    return [part.strip() for part in parts if part and part.strip()]


def join_list(parts: Sequence[str]) -> str:
    """The cell that `split_list` reads back as `parts`."""
    cell = "|".join(parts)
    return cell if split_list(cell) == list(parts) else json.dumps(list(parts), ensure_ascii=False)
