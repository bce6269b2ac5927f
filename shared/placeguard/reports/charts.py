"""Inline SVG charts. They need no script and no inline style, only the classes in charts.css."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from placeguard.reports.axis import Axis, Scale
from placeguard.reports.page import templates

__all__ = ["Axis", "Bar", "Series", "bar_chart", "line_chart", "scatter_chart"]

_WIDTH, _HEIGHT = 480, 280
_ROW = 24
_BAR_SPACE = 340
_LETTER = 7
_LONGEST_NAME = 40


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Series:
    """Points whose x or y is None or NaN are left out. `low` and `high` bound each y."""

    name: str
    x: Sequence[float | None]
    y: Sequence[float | None]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    reference: bool = False
    """Drawn in grey dashes, as for a random guess."""

    def points(self, x: Axis, y: Axis) -> list[Point]:
        low = self.y if self.low is None else self.low
        high = self.y if self.high is None else self.high
        return [
            Point(across, up, *(end if end is not None and y.shows(end) else up for end in ends))
            for across, up, *ends in zip(self.x, self.y, low, high, strict=True)
            if across is not None and up is not None and x.shows(across) and y.shows(up)
        ]


@dataclass(frozen=True)
class Bar:
    """A value, with an optional interval. Bars of one group share a colour and a legend entry."""

    name: str
    value: float | None
    low: float | None = None
    high: float | None = None
    group: str = ""


def line_chart(title: str, series: Sequence[Series], x: Axis, y: Axis) -> Markup:
    """A line for each series, inside a band where it has an interval."""
    return _plot(title, series, x, y, joined=True)


def scatter_chart(title: str, series: Sequence[Series], x: Axis, y: Axis) -> Markup:
    """A mark for each point, with a whisker where it has an interval."""
    return _plot(title, series, x, y, joined=False)


def bar_chart(title: str, bars: Sequence[Bar], axis: Axis) -> Markup:
    """Horizontal bars from zero, in the order given, each with its value written beside it."""
    names = min(max((len(bar.name) for bar in bars), default=0), _LONGEST_NAME)
    values = [value for bar in bars for value in (bar.value, bar.low, bar.high)]
    start = 16 + _LETTER * names
    width = max(_WIDTH, start + _BAR_SPACE)
    x = Scale(axis, [0, *values], start, width - 56)
    return _draw(
        "bars.svg",
        title=title,
        bars=bars,
        groups=list(dict.fromkeys(bar.group for bar in bars)),
        x=x,
        zero=x.start if axis.log else x(0),
        row=_ROW,
        longest=_LONGEST_NAME,
        width=width,
        height=_ROW * len(bars) + 48,
    )


def _plot(title: str, series: Sequence[Series], x: Axis, y: Axis, joined: bool) -> Markup:
    drawn = [(one, one.points(x, y)) for one in series]
    points = [point for _, own in drawn for point in own]
    return _draw(
        "plot.svg",
        title=title,
        drawn=drawn,
        joined=joined,
        x=Scale(x, (point.x for point in points), 64, _WIDTH - 24),
        y=Scale(y, (value for point in points for value in point[1:]), _HEIGHT - 48, 12),
        width=_WIDTH,
        height=_HEIGHT,
    )


def _draw(template: str, **context: object) -> Markup:
    return Markup(templates().get_template(template).render(context))
