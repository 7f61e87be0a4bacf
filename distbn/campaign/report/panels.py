"""A figure with a panel for each table, and a line or marker for each algorithm."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from matplotlib.transforms import Bbox

from distbn.model.wrapping import wrapped

MOST_PANELS = 36
WIDTH, HEIGHT = 3.3, 2.6
"""Of a panel with its labels, in inches."""
PLAIN = FuncFormatter(
    lambda value, _: f"{value:g}" if value < 1e5 else f"{value:.0e}".replace("e+0", "e")
)
_LEGEND_LETTERS = 40
_MARGINS = ((0.72, 0.48), (-0.18, -0.3))
_MARKERS = "osD^vPX"

Style = dict[str, Any]
Draw = Callable[[Axes, dict[str, pd.DataFrame], dict[str, Style]], None]
"""Draws one table's runs, which it gets by algorithm."""


class Panels:
    """Each has a box of its own, so that a page can take them one by one and wrap them."""

    def __init__(self, runs: pd.DataFrame, draw: Draw, x: str, y: str) -> None:
        tables = list(runs.groupby("table", observed=True))[:MOST_PANELS]
        columns = min(len(tables), 2 if len(tables) == 4 else 3 if len(tables) < 13 else 4)
        rows = math.ceil(len(tables) / columns)
        self.figure = Figure((WIDTH * columns, HEIGHT * rows))
        self._boxes: dict[Axes, Bbox] = {}
        styles = {
            name: _style(place) for place, name in enumerate(runs["algorithm"].cat.categories)
        }
        for place, (title, on_table) in enumerate(tables):
            axes = self._add_axes(WIDTH * (place % columns), HEIGHT * (rows - 1 - place // columns))
            axes.set(xlabel=x, ylabel=y)
            axes.set_title(title, size=10, y=1)
            by_name = on_table.groupby("algorithm", observed=True)
            draw(axes, {str(name): own for name, own in by_name}, styles)
            _finish(axes)
        over = runs.groupby("algorithm", observed=True)["over_budget"].any()
        labels = [
            wrapped(f"{name} (over budget)" if any_over else str(name), _LEGEND_LETTERS)
            for name, any_over in over.items()
        ]
        handles = [Line2D([], [], **styles[name]) for name in over.index]
        self._legend = self.figure.legend(
            handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
        self._legend_box = self._legend.get_window_extent().transformed(
            self.figure.dpi_scale_trans.inverted()
        )

    @property
    def box(self) -> Bbox:
        return Bbox.union([*self._boxes.values(), self._legend_box.padded(0.05)])

    def one_by_one(self) -> Iterator[tuple[str, Bbox]]:
        """The title and box of each panel and of the legend, while that alone is visible."""
        parts = self._boxes | {self._legend: self._legend_box.padded(0.05)}
        for shown, box in parts.items():
            for part in parts:
                part.set_visible(part is shown)
            yield shown.get_title() if isinstance(shown, Axes) else "legend", box

    def _add_axes(self, left: float, bottom: float) -> Axes:
        box = Bbox.from_bounds(left, bottom, WIDTH, HEIGHT)
        inner = Bbox(box.get_points() + _MARGINS)
        place = Bbox(inner.get_points() / self.figure.get_size_inches())
        self._boxes[axes := self.figure.add_axes(place.bounds, xscale="log")] = box
        return axes


def _finish(axes: Axes) -> None:
    low, high = axes.get_xlim()
    axes.set_xlim(low, max(high, low * 4))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high < low * 100 else (1,), numticks=6))
    axes.xaxis.set_major_formatter(PLAIN)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.grid(color="0.93")
    axes.set_axisbelow(True)


def _style(place: int) -> Style:
    return {
        "color": colormaps["tab10"](place % 10),
        "linestyle": ("-", "--", ":")[place // 10 % 3],
        "marker": _MARKERS[place % len(_MARKERS)],
        "markersize": 5,
        "linewidth": 1.3,
    }
