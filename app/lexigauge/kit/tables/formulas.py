"""Keeping text from running as a formula when a CSV file is opened in a spreadsheet.

The guard is a leading apostrophe. Text that already looks guarded gets one more, so that reading undoes writing.
"""

import polars as pl

_FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"


def guard(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({_FORMULA})", "'${1}")


def unguard(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'({_FORMULA})", "${1}")
