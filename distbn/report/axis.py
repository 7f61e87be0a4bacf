"""The scale and the ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

MARGIN = 0.04
"""Of the range, on either side, so that no point sits on the frame."""


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are logarithms if `log` is set."""

    low: float
    high: float
    log: bool
    whole: bool

    @classmethod
    def around(cls, values: Sequence[float], log: bool = False) -> "Axis":
        whole = all(value == int(value) for value in values)
        low, high = min(values), max(values)
        if log:
            low, high = math.floor(math.log10(low)), math.log10(high)
            high = max(high, low + 1)
        if math.isclose(low, high, rel_tol=1e-12):
            spread = 1 if whole or abs(low) >= 10 else abs(low) / 10
            low, high = low - spread, high + spread
        margin = MARGIN * (high - low)
        return cls(low - margin, high + margin, log, whole)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values, each with its label."""
        step = _round_step((self.high - self.low) / most)
        if self.log or self.whole:
            step = max(step, 1)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        places = [number * step for number in range(first, last + 1)]
        if self.log:
            return [(10.0**power, _label(10.0**power, 10.0**power)) for power in places]
        return [(value, _label(value, step)) for value in places]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _label(value: float, step: float) -> str:
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return f"{value:,.{decimals}f}".replace("-", "−")
