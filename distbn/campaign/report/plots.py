"""The report's figures."""

import math
from collections.abc import Iterable, Mapping
from statistics import median_high

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator, PercentFormatter

from distbn.campaign.report import curves
from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.panels import PLAIN, Panels, Style
from distbn.campaign.report.runs import Runs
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
CURVE_POINTS = 120
SHORTFALL = "Score below the best found"

ByName = dict[str, pd.DataFrame]


def convergence(runs: Runs, axis: str) -> Panels | None:
    """The median over runs of the best score so far, in a band between the quartiles."""

    def draw(axes: Axes, by_name: ByName, styles: dict[str, Style]) -> None:
        found = {name: curves.curves(own, axis) for name, own in by_name.items()}
        last = max(each.x[-1] for some in found.values() for each in some)
        for name, some in found.items():
            end = median_high(each.x[-1] for each in some)
            first = min(each.x[0] for each in some)
            x = np.union1d(np.geomspace(first, 1.5 * last, CURVE_POINTS), [end])
            heights = np.array(curves.quartiles(some, x))
            steps = np.append(True, (heights[:, 1:] != heights[:, :-1]).any(axis=0))
            steps |= np.isin(x, [end, x[-1]])
            x, (low, median, high) = x[steps], heights[:, steps]
            band = {"color": styles[name]["color"], "alpha": 0.15, "linewidth": 0, "step": "post"}
            axes.fill_between(x, low, high, where=np.isfinite(high), **band)
            axes.plot(x, median, drawstyle="steps-post", markevery=x == end, **styles[name])
        _mark_budgets(axes, runs, by_name, axis)
        _scale_shortfalls(axes)

    plotted = curves.on_axis(runs.frame[~runs.frame["failed"]], axis)
    return Panels(plotted, draw, axis.capitalize(), SHORTFALL) if len(plotted) else None


def time_to_target(runs: Runs, axis: str, within: float) -> Panels | None:
    """The share of the runs that have come `within` so many nats of the best score."""

    def draw(axes: Axes, by_name: ByName, styles: dict[str, Style]) -> None:
        times = {name: curves.times_to_target(own, axis, within) for name, own in by_name.items()}
        arrivals = {name: each[np.isfinite(each)] for name, each in times.items()}
        ends = [
            own[curves.AXES[axis]].dropna().clip(curves.LEAST[axis]) for own in by_name.values()
        ]
        every = np.concatenate([*arrivals.values(), *ends])
        for name, arrived in arrivals.items():
            x = [every.min() / 1.5, *arrived, every.max() * 1.5]
            y = np.append(np.arange(len(arrived) + 1), len(arrived)) / len(times[name])
            axes.plot(x, y, drawstyle="steps-post", markevery=[len(arrived)], **styles[name])
        _mark_budgets(axes, runs, by_name, axis)
        axes.set_ylim(-0.04, 1.04)
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    plotted = curves.on_axis(runs.frame, axis)
    return Panels(plotted, draw, axis.capitalize(), "Runs at the target") if len(plotted) else None


def time_against_quality(runs: Runs, metric: Metric) -> Panels | None:
    """Means, with the range of the runs. Each sample has its own scores, so these are relative."""
    relative = metric.name == "score"
    column, title = ("shortfall", SHORTFALL) if relative else (metric.column, metric.title)

    def draw(axes: Axes, by_name: ByName, styles: dict[str, Style]) -> None:
        for name, own in by_name.items():
            seconds, values = own["seconds"].mean(), own[column]
            axes.vlines(
                seconds, values.min(), values.max(), color=styles[name]["color"], alpha=0.35
            )
            axes.plot(seconds, values.mean(), **styles[name])
        if relative:
            _scale_shortfalls(axes)

    plotted = runs.frame[runs.frame[column].notna() & (runs.frame["seconds"] > 0)]
    return Panels(plotted, draw, "Seconds", title) if len(plotted) else None


def critical_difference(test: Friedman, signs: Mapping[str, str]) -> Figure:
    """Demšar's (2006) diagram. A bar joins algorithms that cannot be told apart."""
    count, groups = len(test.ranks), test.groups()
    left, top = math.ceil(count / 2), 0.8 + 0.4 * len(groups)
    figure = Figure((4, 0.7 + 0.24 * (top + left)))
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
        name += signs[name]
        label = f"{name} ({rank:.2f})" if better else f"({rank:.2f}) {name}"
        beside = edge + (count - 1) * (-0.025 if better else 0.025)
        axes.text(beside, y, label, ha="right" if better else "left", va="center")
    for row, ends in enumerate(groups):
        span, y = test.ranks.iloc[list(ends)].to_numpy(), 0.45 + 0.4 * row
        axes.plot(span, [y, y], "C0s-", linewidth=3.5, markersize=2.5, clip_on=False)
    return figure


def undrawable(names: Iterable[str]) -> list[str]:
    """Those with a character that the plots' font lacks."""
    known = get_font(findfont(FontProperties())).get_charmap()
    return [
        name
        for name in names
        if any(each.isprintable() and ord(each) not in known for each in name)
    ]


def _mark_budgets(axes: Axes, runs: Runs, by_name: ByName, axis: str) -> None:
    """Those within the range of the runs, which a generous one would squeeze."""
    field = "time_limit" if axis == "seconds" else "max_evaluations"
    for limit in {getattr(runs.budgets[name], field) for name in by_name}:
        if limit and limit <= axes.get_xlim()[1]:
            axes.axvline(limit, color="0.4", linestyle=":", linewidth=1)


def _scale_shortfalls(axes: Axes) -> None:
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.yaxis.set_major_formatter(PLAIN)
    axes.set_ylim(-0.3, max(1.5 * axes.dataLim.ymax, 1.2))
