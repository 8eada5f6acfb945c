"""The geometry of charts, which templates/parts/charts.html draws as inline SVG.

Positions are percentages, so a chart fits any width while its text keeps its size. Chart libraries scale a fixed
picture, which is unreadable on a phone, and write inline styles, which the content security policy forbids.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import NamedTuple

from lexigauge.web.rendering import day, number, percent

_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    spell: Callable[[float], str]
    """A value as the chart's table gives it."""

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.at(value), 2)


class Point(NamedTuple):
    x: float
    y: float
    name: str = ""
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Plot:
    description: str
    """What the chart shows, for those who cannot see it."""
    x: Axis
    y: Axis
    dots: Sequence[Point] = ()
    line: Sequence[Point] = ()
    guide: Sequence[Point] = ()
    """A dashed line to compare with."""
    bars: Sequence[Point] = ()
    """Each is one unit wide and ends at its x."""
    names: str = ""
    """What the points' names are, to head their column in the table."""


def number_axis(title: str, values: Iterable[float], spell: Callable[[float], str] | None = None) -> Axis:
    """From one round number to another, taking in all the values."""
    given = list(values)
    low, high = min(given), max(given)
    if high - low < 1e-6:
        low, high = low - 1, high + 1
    power = 10 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= _MOST_STEPS + 1e-9)
    places = max(0, -math.floor(math.log10(step)))
    marks = [step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
    ticks = [(mark, number(mark, places)) for mark in marks]
    return Axis(title, marks[0], marks[-1], ticks, spell or partial(number, places=2))


def tight_axis(title: str, values: Sequence[float]) -> Axis:
    """Ends where the values do, for a curve that should fill its chart."""
    axis, low, high = number_axis(title, values), min(values), max(values)
    return replace(axis, low=low, high=high, ticks=[tick for tick in axis.ticks if low <= tick[0] <= high])


def share_axis(title: str) -> Axis:
    return Axis(title, 0, 1, [(quarter / 4, percent(quarter / 4)) for quarter in range(5)], percent)


def date_axis(days: Sequence[float]) -> Axis:
    """`days` are ordinals; a fraction is a time of day."""

    def spell(ordinal: float) -> str:
        return day(date.fromordinal(int(ordinal)))

    first, last = min(days), max(days)
    margin = (last - first) / 8 or 1
    named = {spell(end): end for end in (first, last)}
    return Axis("Date", first - margin, last + margin, [(end, name) for name, end in named.items()], spell)
