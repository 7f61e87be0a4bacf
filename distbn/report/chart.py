"""Line and scatter charts, as plain SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from markupsafe import Markup

from distbn.report.axis import Axis
from distbn.report.page import fill, shown

MOST_POINTS = 400
"""Of one series. A longer one is thinned evenly, and keeps both ends."""

# Okabe and Ito's colours, which the colour-blind can tell apart, with a darker yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c7a00", "#333333")
SHAPES = {
    "dot": "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "square": "m-4.5-4.5h9v9h-9z",
    "diamond": "m0-6.5l6.5 6.5-6.5 6.5-6.5-6.5z",
    "triangle": "m0-6.5l6 11h-12z",
    "star": "m0-9l2.5 6 6.5.5-5 4.2 1.6 6.3-5.6-3.4-5.6 3.4 1.6-6.3-5-4.2 6.5-.5z",
}
WIDTH, HEIGHT = 520, 330
_TOP, _RIGHT, _BOTTOM = 10, 24, 46
_DIGIT_WIDTH = 7

Item = TypeVar("Item")

Marker = Literal["dot", "square", "diamond", "triangle", "star"]


class Point(NamedTuple):
    x: float
    y: float
    note: str = ""
    """Shown when the pointer rests on its marker."""
    shows: str = ""
    """The part of a `page.one_of` that a click on its marker brings up."""


@dataclass(frozen=True)
class Series:
    """Without a name it is left out of the legend. Without a colour it takes the next one."""

    name: str
    points: Sequence[Point | tuple[float, float]]
    line: Literal["solid", "dashed", "steps", "bars"] | None = "solid"
    marker: Marker | None = None
    colour: str | None = None


@dataclass(frozen=True)
class _Frame:
    """The plot's area within the picture."""

    x: Axis
    y: Axis
    left: float
    right: float = WIDTH - _RIGHT
    top: float = _TOP
    bottom: float = HEIGHT - _BOTTOM

    def across(self, value: float) -> str:
        return f"{self.left + self.x.share(value) * (self.right - self.left):.1f}"

    def up(self, value: float) -> str:
        return f"{self.bottom - self.y.share(value) * (self.bottom - self.top):.1f}"

    def place(self, point: Point) -> str:
        return f"{self.across(point.x)} {self.up(point.y)}"


def chart(series: Sequence[Series], x_label: str, y_label: str, caption: str = "") -> Markup:
    """Later series are drawn over earlier ones. Points that are not finite are left out."""
    points = [_drawable(each) for each in series]
    everything = [point for some in points for point in some]
    if not everything:
        return Markup()
    x = Axis.around([point.x for point in everything])
    y = Axis.around([point.y for point in everything])
    y_ticks = y.ticks(most=7)
    frame = _Frame(x, y, left=34 + _DIGIT_WIDTH * max(len(label) for _, label in y_ticks))
    widest = max(len(label) for _, label in x.ticks(most=8))
    colours = cycle(COLOURS)
    return fill(
        "chart.html",
        width=WIDTH,
        height=HEIGHT,
        frame=frame,
        x_ticks=x.ticks(most=8 if widest <= 6 else 5),
        y_ticks=y_ticks,
        x_label=x_label,
        y_label=y_label,
        caption=caption,
        traces=[
            _trace(each, some, each.colour or next(colours), frame)
            for each, some in zip(series, points, strict=True)
            if some
        ],
    )


def histogram(
    values: Sequence[float],
    marks: Mapping[str, float],
    x_label: str,
    y_label: str,
    caption: str = "",
) -> Markup:
    """The outline of the values' counts, with a dashed line at each of the named `marks`."""
    counts, edges = np.histogram(values, bins=min(50, 20 + math.isqrt(len(values))))
    heights = counts.tolist()
    outline = [(edges[0], 0), *zip(edges, [*heights, 0], strict=True)]
    lines = [Series(name, [(x, 0), (x, max(heights))], "dashed") for name, x in marks.items()]
    return chart([Series(y_label, outline, "bars"), *lines], x_label, y_label, caption)


def evenly(items: list[Item], most: int) -> list[Item]:
    """At most `most` of the items, with the first and the last."""
    if len(items) <= most:
        return items
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]


def _drawable(series: Series) -> list[Point]:
    points = [Point(*point) for point in series.points]
    points = [point for point in points if math.isfinite(point.x) and math.isfinite(point.y)]
    return evenly(points, MOST_POINTS)


def _trace(series: Series, points: list[Point], colour: str, frame: _Frame) -> dict[str, object]:
    if series.line in ("steps", "bars"):
        moves = [f"H{frame.across(point.x)}V{frame.up(point.y)}" for point in points[1:]]
    else:
        moves = [f"L{frame.place(point)}" for point in points[1:]]
    marker = series.marker or (None if series.line and moves else "dot")
    return {
        "name": series.name,
        "colour": colour,
        "line": series.line,
        "path": f"M{frame.place(points[0])}{''.join(moves)}",
        "shape": SHAPES[marker] if marker else None,
        "markers": [
            (frame.place(point), _note(series, point), point.shows) for point in points if marker
        ],
    }


def _note(series: Series, point: Point) -> str:
    return point.note or f"{series.name} ({shown(point.x)}; {shown(point.y)})".strip()
