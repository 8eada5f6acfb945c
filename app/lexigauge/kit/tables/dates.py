"""Dates as people write them, in lower case. The whole column decides whether the day or the month comes first."""

import polars as pl

_PARTS = (
    r"^(?<date>.+?)(?:(?:t|,? +)(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?<sign>[+-])(?<offset_hours>[01]\d):?(?<offset_minutes>[0-5]\d)?)?)?$"
)
_EITHER_ORDER = r"^(\d{1,2})[/-](\d{1,2})[/-](?:\d{4}|\d{2})(?:\D|$)"
_SPELLINGS = {
    r"^\d{4} \d{1,2} \d{1,2}$": "%Y %m %d",
    r"^(19|20)\d{6}$": "%Y%m%d",
    r"^\d{1,2} [a-z]+ \d{4}$": "%d %B %Y",
    r"^\d{1,2} [a-z]+ \d{2}$": "%d %B %y",
    r"^[a-z]+ \d{1,2} \d{4}$": "%B %d %Y",
}


def ambiguous(cells: pl.Series) -> tuple[pl.Series, str]:
    first, second = _leading_numbers(cells)
    settled = (first > 12).any() != (second > 12).any()
    doubtful = (first != second) & (first <= 12) & (second <= 12) & (not settled)
    return doubtful.fill_null(False), "{value} could have the day or the month first; write dates like 2025-01-31"


def parse_dates(cells: pl.Series) -> pl.Series:
    parts = cells.str.extract_groups(_PARTS).struct.unnest()
    written = parts["date"].drop_nulls().unique()
    days = parts["date"].replace_strict(written, _days(written), default=None, return_dtype=pl.Date).cast(pl.Date)
    midnight = pl.lit(days).cast(pl.Datetime("us")).dt.replace_time_zone("UTC")
    return parts.select(midnight + _time_of_day()).to_series()


def _leading_numbers(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    first, second = cells.str.extract_groups(_EITHER_ORDER).struct.unnest().cast(pl.Int8, strict=False)
    return first, second


def _days(written: pl.Series) -> pl.Series:
    first, second = _leading_numbers(written)
    order = "%m %d" if (second > 12).any() and not (first > 12).any() else "%d %m"
    cell = pl.first()
    words = (
        cell.str.replace(r"(\d)(st|nd|rd|th)\b", "${1}")
        .str.replace_all(r"[-/.,\s년월일年月日]+", " ")
        .str.strip_chars()
    )
    dotted = cell.str.contains(".", literal=True)  # nobody writes the month first with points
    readings = [(words.str.contains(pattern), format) for pattern, format in _SPELLINGS.items()]
    for digits, year in ((4, "%Y"), (2, "%y")):
        year_last = words.str.contains(rf"^\d\d? \d\d? \d{{{digits}}}$")
        readings += [(year_last & dotted, f"%d %m {year}"), (year_last & ~dotted, f"{order} {year}")]
    day = pl.coalesce(pl.when(fits).then(words).str.to_date(format, strict=False) for fits, format in readings)
    return written.to_frame().select(pl.when(day.dt.year().is_between(1900, 2999)).then(day)).to_series()


def _time_of_day() -> pl.Expr:
    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half")
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "pm"))
    offset = (number("offset_hours") * 60 + number("offset_minutes")) * pl.when(sign="-").then(-1).otherwise(1)
    seconds = (hour * 60 + number("minute") - offset) * 60 + number("second")
    return pl.when(number("hour") < 24).then(pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64)))
