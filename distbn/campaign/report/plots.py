"""The report's figures: a panel for each table, and the critical-difference diagram."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.statistics import Friedman

STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # a $ in a name is a $
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "distbn",
}
MOST_PANELS = 36
CURVE_POINTS = 120
SHORTFALL = "Score below the best found"
_MARKERS = "osD^vPX"
_PLAIN = FuncFormatter(
    lambda value, _: f"{value:g}" if value < 1e5 else f"{value:.0e}".replace("e+0", "e")
)

Style = dict[str, Any]


def convergence(frame: pd.DataFrame, axis: str) -> Figure | None:
    """The median over runs of the best score so far, against `evaluations` or `seconds`."""
    # Other libraries count evaluations differently, but their seconds are comparable.
    comparable = frame["trace"].notna() | (axis == "seconds")
    runs = frame[frame["plotted"] & comparable & (frame[axis] > 0)]

    def draw(axes: Axes, own: pd.DataFrame, style: Style) -> None:
        x, y = _median_curve(own, axis)
        axes.plot(x, y, drawstyle="steps-post", markevery=[-1], **style)

    if runs["trace"].isna().all():
        return None
    return _panels(runs, draw, axis.capitalize(), SHORTFALL)


def time_against_quality(frame: pd.DataFrame, metric: Metric) -> Figure | None:
    """Means, with the range of the runs. Each sample has its own scores, so these are relative."""
    column, title = ("shortfall", SHORTFALL) if metric.column == "score" else metric[:2]

    def draw(axes: Axes, own: pd.DataFrame, style: Style) -> None:
        seconds, values = own["seconds"].mean(), own[column]
        axes.vlines(seconds, values.min(), values.max(), color=style["color"], alpha=0.35)
        axes.plot(seconds, values.mean(), **style)

    runs = frame[frame[column].notna() & (frame["seconds"] > 0)]
    return _panels(runs, draw, "Seconds", title) if len(runs) else None


def critical_difference(test: Friedman) -> Figure:
    """Demšar's (2006) diagram. A bar joins algorithms that cannot be told apart."""
    count, groups = len(test.ranks), test.groups()
    left, top = math.ceil(count / 2), 0.8 + 0.4 * len(groups)
    figure = Figure((6, 0.7 + 0.24 * (top + left)))
    axes = figure.add_subplot(ylim=(top + left - 0.5, 0), yticks=[])
    axes.set_xlim(1, count)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.tick_top()
    axes.set_title(f"Mean rank (critical difference {test.critical_difference:.2f})", size=9)
    for place, (name, rank) in enumerate(test.ranks.items()):
        better = place < left
        y, edge = top + (place if better else count - 1 - place), 1 if better else count
        axes.plot([rank, rank, edge], [0, y, y], color="0.35", linewidth=0.9, clip_on=False)
        label = f"{name} ({rank:.2f})  " if better else f"  ({rank:.2f}) {name}"
        axes.text(edge, y, label, ha="right" if better else "left", va="center")
    for row, ends in enumerate(groups):
        span, y = test.ranks.iloc[list(ends)].to_numpy(), 0.45 + 0.4 * row
        axes.plot(span, [y, y], "C0s-", linewidth=3.5, markersize=2.5, clip_on=False)
    return figure


def _panels(
    runs: pd.DataFrame, draw: Callable[[Axes, pd.DataFrame, Style], None], x: str, y: str
) -> Figure:
    tables = list(runs.groupby("table", observed=True))[:MOST_PANELS]
    columns = min(len(tables), 2 if len(tables) == 4 else 3 if len(tables) < 13 else 4)
    rows = math.ceil(len(tables) / columns)
    figure = Figure((3.3 * columns, 2.6 * rows))
    layout = figure.add_gridspec(rows, columns, hspace=0.5, wspace=0.3)
    styles = {name: _style(place) for place, name in enumerate(runs["algorithm"].cat.categories)}
    for place, (title, on_table) in enumerate(tables):
        axes = figure.add_subplot(layout[place], xscale="log", xlabel=x)
        axes.set_title(title, size=10)
        axes.set_ylabel("" if place % columns else y)
        if y == SHORTFALL:
            axes.set_yscale("symlog", linthresh=1, linscale=0.5)
            axes.yaxis.set_major_formatter(_PLAIN)
        for name, own in on_table.groupby("algorithm", observed=True):
            draw(axes, own, styles[name])
        _finish(axes, y == SHORTFALL)
    names = list(runs["algorithm"].cat.remove_unused_categories().cat.categories)
    handles = [Line2D([], [], **styles[name]) for name in names]
    figure.legend(handles, names, loc="upper left", bbox_to_anchor=(0.91, 0.89), frameon=False)
    return figure


def _finish(axes: Axes, shortfall: bool) -> None:
    low, high = axes.get_xlim()
    axes.set_xlim(low, max(high, low * 4))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high < low * 100 else (1,), numticks=6))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.minorticks_off()
    axes.grid(color="0.93")
    axes.set_axisbelow(True)
    if shortfall:
        axes.set_ylim(-0.3, max(axes.get_ylim()[1], 1.2))


def _style(place: int) -> Style:
    return {
        "color": colormaps["tab10"](place % 10),
        "linestyle": ("-", "--", ":")[place // 10 % 3],
        "marker": _MARKERS[place % len(_MARKERS)],
        "markersize": 5,
        "linewidth": 1.3,
    }


def _median_curve(runs: pd.DataFrame, axis: str) -> tuple[np.ndarray, np.ndarray]:
    """It starts once most runs have a network. Runs without a trace give one final point."""
    if runs["trace"].isna().all():
        return np.array([runs[axis].median()]), np.array([runs["shortfall"].median()])
    traces = runs["trace"].dropna()
    start = min(min(trace[0][axis] for trace in traces), runs[axis].min())
    x = np.geomspace(max(start, 1e-6), runs[axis].max(), CURVE_POINTS)
    curves = []
    for trace, best in zip(traces, runs.loc[traces.index, "best_score"], strict=True):
        shortfalls = np.array([np.inf, *(max(best - point["score"], 0) for point in trace)])
        curves.append(shortfalls[np.searchsorted([point[axis] for point in trace], x, "right")])
    y = np.median(curves, axis=0)
    return x[np.isfinite(y)], y[np.isfinite(y)]
