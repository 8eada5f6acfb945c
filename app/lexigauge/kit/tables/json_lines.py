"""JSON Lines to columns of text. Lists and objects stay JSON text."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from lexigauge.kit.errors import InvalidInputError, TooLargeError
from lexigauge.kit.tables.limits import TableLimits

_CHUNK_ROWS = 1_000

Record = dict[str, Any]


def read_json_lines(text: str, limits: TableLimits) -> tuple[list[str], pl.DataFrame, pl.Series]:
    """The keys, a column for each, and the line that each row came from."""
    fewest_rows = text.count("}\n{")
    records = _records(text, limits)
    chunks: list[pl.DataFrame] = []
    lines: list[int] = []
    keys: dict[str, int] = {}
    while chunk := list(islice(records, _CHUNK_ROWS)):
        numbers, rows = zip(*chunk, strict=True)
        lines.extend(numbers)
        present = {key: keys.setdefault(key, len(keys)) for key in dict.fromkeys(chain.from_iterable(rows))}
        limits.check_shape(max(len(lines), fewest_rows), len(keys))
        try:
            "".join(present).encode()
            columns = (_column(key, rows, numbers, limits).alias(str(at)) for key, at in present.items())
            chunks.append(pl.DataFrame(list(columns)))
        except UnicodeEncodeError:
            raise InvalidInputError(
                f"rows {numbers[0]} to {numbers[-1]}: a \\u escape is half of a surrogate pair, which is not text"
            ) from None
    cells = pl.concat(chunks, how="diagonal", rechunk=True) if chunks else pl.DataFrame()
    return list(keys), cells, pl.Series(lines, dtype=pl.UInt32)


def cell_text(value: Any) -> str | None:
    """A JSON value as a spreadsheet would show it."""
    if value is None or isinstance(value, str):
        return value
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)


def _records(text: str, limits: TableLimits) -> Iterator[tuple[int, Record]]:
    for number, value in _values(text, limits):
        if not isinstance(value, dict):
            raise InvalidInputError(f'row {number}: each line must be a JSON object, such as {{"item": "a"}}')
        if isinstance(value.get("responses"), dict):  # py-irt: a line per learner
            scores = value.pop("responses")
            limits.check_shape(len(scores), len(value))
            yield from ((number, {**value, "item": item, "correct": score}) for item, score in scores.items())
        elif value:
            yield number, value


def _values(text: str, limits: TableLimits) -> Iterator[tuple[int, Any]]:
    if text.lstrip().startswith("["):
        limits.check_json_value(len(text))
        yield from enumerate(_parse(text, 1, limits), 1)
        return
    decode = json.JSONDecoder().raw_decode  # twice as fast as `loads` on short lines
    lines = text.split("\n")
    limits.check_json_value(max(map(len, lines)))
    for at, line in enumerate(lines, 1):
        try:
            value, end = decode(line)
        except (ValueError, RecursionError):
            end = -1
        if end == len(line):
            yield at, value
        elif line.strip():
            yield at, _parse(line, at, limits)


def _parse(source: str, line: int, limits: TableLimits) -> Any:
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"row {line + error.lineno - 1}, character {error.colno}: not valid JSON ({error.msg}); "
            "write one JSON object on each line"
        ) from None
    except ValueError:
        raise TooLargeError(f"row {line}: a number has too many digits") from None
    except RecursionError:
        raise _too_deep(line, limits) from None


def _column(key: str, rows: tuple[Record, ...], lines: tuple[int, ...], limits: TableLimits) -> pl.Series:
    values = [row.get(key) for row in rows]
    kinds = set(map(type, values))
    if kinds & {list, dict}:
        for line, value in zip(lines, values, strict=True):
            if _deeper_than(value, limits.json_depth - 1):
                raise _too_deep(line, limits)
    return pl.Series("", values if kinds <= {str, type(None)} else list(map(cell_text, values)), pl.String)


def _deeper_than(value: Any, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(part, depth - 1) for part in inner)


def _too_deep(line: int, limits: TableLimits) -> TooLargeError:
    return TooLargeError(f"row {line}: the JSON is nested deeper than the limit of {limits.json_depth} levels")
