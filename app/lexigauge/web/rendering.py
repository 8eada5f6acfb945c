"""The templates, and the small functions that they call."""

import zlib
from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2

from lexigauge.web import highlights

STATIC_FOLDER = Path(__file__).parent / "static"
NOTHING = "–"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def compile_templates() -> None:
    for name in _environment().list_templates():
        _environment().get_template(name)


def url(*segments: object, **query: object) -> str:
    """Ids may hold any character, a slash included."""
    path = "/" + "/".join(quote(str(segment), safe="") for segment in segments)
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


@cache
def static(name: str) -> str:
    """The checksum keeps a browser from using an older release's file."""
    return url("static", name, v=f"{zlib.crc32((STATIC_FOLDER / name).read_bytes()):08x}")


def number(value: float | None, places: int = 0) -> str:
    return NOTHING if value is None else f"{value:z,.{places}f}".replace("-", "−")


def words(size: float) -> str:
    """A vocabulary size, without digits that its interval could not support."""
    return number(round(size, -2 if size >= 1000 else -1))


def percent(share: float | None, places: int = 0) -> str:
    return NOTHING if share is None else f"{share:.{places}%}"


def day(time: date | None) -> str:
    return NOTHING if time is None else f"{time.day} {time:%b %Y}"


def moment(time: datetime | None) -> str:
    return NOTHING if time is None else f"{day(time)}, {time:%H:%M} UTC"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(message: str) -> str:
    """Services write their messages as clauses."""
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) else ".")


def label(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def plain(value: object) -> str:
    """Any JSON value, for a table's cell."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value) if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4g}".replace("-", "−")
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ')}: {plain(part)}" for name, part in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(plain, value))
    return NOTHING if value is None else str(value)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lexigauge.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (number, words, percent, day, moment, counted, sentence, label, plain)
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals.update(url=url, static=static, word_in_sentence=highlights.word_in_sentence)
    return environment
