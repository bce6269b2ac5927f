"""A chart's axis: which values it spans, where they land and which of them get a tick."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

_TICKS = 6


@dataclass(frozen=True)
class Axis:
    label: str
    format: Callable[[float], str] = "{:,g}".format
    ticks: Sequence[float] = ()
    """With none, round values that span the data."""
    from_zero: bool = True
    log: bool = False
    """Values that are not positive cannot be shown, and are left out."""

    def shows(self, value: float | None) -> bool:
        return value is not None and math.isfinite(value) and (value > 0 or not self.log)


class Scale:
    """An axis fitted to some values and laid between two coordinates."""

    def __init__(self, axis: Axis, values: Iterable[float | None], start: float, end: float):
        self.axis, self.start, self.end = axis, start, end
        self._warp: Callable[[float], float] = math.log10 if axis.log else float
        shown = [value for value in values if value is not None and axis.shows(value)] or [1]
        if axis.from_zero and not (axis.log or axis.ticks):
            shown.append(0)
        choose = _powers_of_ten if axis.log else _round_values
        self.ticks = list(axis.ticks) or choose(min(shown), max(shown))
        spanned = [*shown, *self.ticks]
        self._low, self._high = self._warp(min(spanned)), self._warp(max(spanned))

    def __call__(self, value: float) -> float:
        width = self._high - self._low
        share = (self._warp(value) - self._low) / width if width else 0.5
        return round(self.start + share * (self.end - self.start), 1)


def _round_values(low: float, high: float) -> list[float]:
    """
    >>> _round_values(0, 87)
    [0, 20, 40, 60, 80, 100]
    """
    if math.isclose(low, high):
        high = low + (abs(low) or 1)
    least = (high - low) / _TICKS
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [step * count for count in range(first, last + 1)]


def _powers_of_ten(low: float, high: float) -> list[float]:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    stride = 1 + (last - first) // (_TICKS + 1)
    return [10.0**power for power in range(first, last + stride, stride)]
