"""Keeping text from running as a formula when a CSV file is opened in a spreadsheet.

The guard is a leading apostrophe. Text that already looks guarded gets one more, so that reading undoes writing.
"""

import polars as pl
import polars.selectors as cs

_FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"


def guard(frame: pl.DataFrame) -> pl.DataFrame:
    return _replace(frame, f"^({_FORMULA})", "'${1}")


def unguard(frame: pl.DataFrame) -> pl.DataFrame:
    return _replace(frame, f"^'({_FORMULA})", "${1}")


def _replace(frame: pl.DataFrame, pattern: str, value: str) -> pl.DataFrame:
    """Few columns hold such text, and looking for it is several times faster than replacing it."""
    found = frame.select(cs.string().str.contains(pattern).any())
    return frame.with_columns(pl.col(column.name).str.replace(pattern, value) for column in found if column.item())
