"""Numbers as people write them. The whole column decides what a comma means."""

import polars as pl

_GROUPED_BY_COMMAS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
_GROUPED_BY_POINTS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"
_GROUPED_BY_SPACES = r"^[+-]?[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_LARGEST_WHOLE = 2**53


def ambiguous(cells: pl.Series) -> tuple[pl.Series, str]:
    """1,234 where no other cell shows the decimal mark, and 1.234 among decimal commas."""
    comma, point = _decimal_marks(cells)
    doubted_mark = "." if comma and not point else ","
    doubtful = cells.str.contains(_EITHER) & cells.str.contains(doubted_mark, literal=True) & (comma or not point)
    return doubtful, "{value} could have a decimal mark or a thousands mark; write it like 1234 or 1.2340"


def parse_numbers(cells: pl.Series) -> pl.Series:
    comma, _ = _decimal_marks(cells)
    return _parse(cells, decimal_comma=comma)


def parse_integers(cells: pl.Series) -> pl.Series:
    # 1.000 is a thousand to some and one to others.
    values = _parse(cells.str.replace(r"^[1-9]\d{0,2}\.000$", "?"), decimal_comma=False)
    value = pl.first()
    whole = pl.when((value == value.round()) & (value.abs() < _LARGEST_WHOLE)).then(value)
    return values.to_frame().select(whole.cast(pl.Int64, strict=False)).to_series()


def _decimal_marks(cells: pl.Series) -> tuple[bool, bool]:
    """Whether some cell can only have a decimal comma, and whether some can only have a decimal point."""
    clear = cells.filter(~cells.str.contains(_EITHER))
    return clear.str.contains(r"^[^,]*,\d+$").any(), clear.str.contains(r"^[^.]*\.\d+$").any()


def _parse(cells: pl.Series, *, decimal_comma: bool) -> pl.Series:
    cell = pl.first().str.replace("−", "-", literal=True)
    either = cell.str.contains(_EITHER)
    plain = (
        pl.when(cell.str.contains(_GROUPED_BY_COMMAS) & ~(either & decimal_comma))
        .then(cell.str.replace_all(",", ""))
        .when(cell.str.contains(_GROUPED_BY_POINTS) & ~either)
        .then(cell.str.replace_all(".", "", literal=True))
        .when(cell.str.contains(_GROUPED_BY_SPACES))
        .then(cell.str.replace_all("[ '’]", ""))
        .otherwise(cell)
    )
    value = plain.str.replace(",", ".").cast(pl.Float64, strict=False)
    return cells.to_frame().select(pl.when(value.is_finite()).then(value)).to_series()
