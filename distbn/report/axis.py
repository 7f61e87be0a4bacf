"""The scale and the ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

MARGIN = 0.04
"""Of the range, on either side, so that no point sits on the frame."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    whole: bool
    """Whether all values are whole numbers, so that the ticks are too."""

    @classmethod
    def around(cls, values: Sequence[float]) -> "Axis":
        whole = all(value == int(value) for value in values)
        low, high = min(values), max(values)
        if math.isclose(low, high, rel_tol=1e-12):
            spread = 1 if whole or abs(low) >= 10 else abs(low) / 10
            low, high = low - spread, high + spread
        margin = MARGIN * (high - low)
        return cls(low - margin, high + margin, whole)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values, each with its label."""
        step = _round_step((self.high - self.low) / most)
        if self.whole:
            step = max(step, 1)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [(n * step, _label(n * step, step)) for n in range(first, last + 1)]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _label(value: float, step: float) -> str:
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return f"{value:,.{decimals}f}".replace("-", "−")
