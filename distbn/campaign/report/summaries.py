"""The tables of means and medians, and which of their values are marked."""

from collections.abc import Iterable, Mapping
from itertools import chain, product

import numpy as np
import pandas as pd

from distbn.campaign.report import curves
from distbn.campaign.report.comparison import Comparison
from distbn.campaign.report.metrics import HIGHER, OVERVIEW, Metric
from distbn.campaign.report.runs import Runs
from distbn.campaign.report.statistics import LEVEL
from distbn.campaign.report.tables import Place, ReportTable, Spread
from distbn.report.privacy import anonymous

SIGNIFICANT, VOID, PARTIAL = "*", "†", "‡"
_NOTES = {
    SIGNIFICANT: f"Better than the others (signed-rank test, Holm's correction, p < {LEVEL}).",
    VOID: "A run failed or passed its budget, so this is never the best.",
    PARTIAL: "It ran on only some of the samples, so this is never the best.",
}
GRIDS = {
    "mean": ("Mean ± standard deviation", "Mean", " ± {}", ["Deviation"]),
    "median": ("Median [quartiles]", "Median", " [{}, {}]", ["Lower quartile", "Upper quartile"]),
}
"""Each kind of grid: what it shows, and from which figures."""
_PAIR = ["table", "algorithm"]


class Summaries:
    """Figures over the runs that gave a result, with a row for each table and algorithm."""

    def __init__(self, runs: Runs) -> None:
        self._runs, frame = runs, runs.frame
        self._groups = groups = frame.groupby(_PAIR, observed=True)
        self._counts = groups["failed"].agg(Runs="size", Failed="sum")
        self._over = groups["over_budget"].sum().rename("Over budget")
        rows = frame.drop_duplicates([*_PAIR, "sample", "fold"])
        samples = rows.groupby(_PAIR, observed=True).size()
        every = rows.drop_duplicates(["table", "sample", "fold"])["table"].value_counts()
        partial = samples < every[samples.index.get_level_values("table")].to_numpy()
        self._signs = groups["void"].any().map({True: VOID, False: ""})
        self._signs += partial.map({True: PARTIAL, False: ""})

    def overview(self) -> ReportTable:
        """The means of the main metrics, side by side."""
        metrics = [each for each in self._runs.metrics if each.name in OVERVIEW or each.own]
        means = [self._groups[each.column].mean().rename(each.title) for each in metrics]
        frame = pd.concat([self._counts, *means], axis="columns")
        best = {
            4 + place: self._best(*pair)
            for place, pair in enumerate(zip(means, metrics, strict=True))
        }
        return self._listed(frame, {each.title: each.format for each in metrics}, best, frame)

    def summary(self, metric: Metric) -> ReportTable:
        """The deviation is the sample's, so one run has none."""
        figures = self._figures(metric)
        whole = self._counts.join(figures)
        whole = whole[whole["Mean"].notna() | (whole["Runs"] == whole["Failed"])]
        frame = whole.drop(columns=GRIDS["median"][-1])
        best = {2 + frame.columns.get_loc("Mean"): self._best(figures["Mean"], metric)}
        return self._listed(frame, dict.fromkeys(figures, metric.format), best, whole)

    def grid(self, comparison: Comparison, kind: str) -> ReportTable:
        """Tables against algorithms, as papers print them. The more numerous go down the page."""
        metric, (caption, centre, pattern, spread) = comparison.metric, GRIDS[kind]
        figures = self._figures(metric)[[centre, *spread]]
        tables = list(comparison.by_table)
        names = [each for each in self._runs.algorithms if each in comparison.overall.losses]
        pairs = list(product(tables, names))
        places = dict(
            zip(pairs, product(range(len(tables)), range(1, len(names) + 1)), strict=True)
        )
        values = figures.reindex(pairs).to_numpy().reshape(len(tables), len(names), -1)
        rows = list(zip(tables, values.tolist(), strict=True))
        signs = {
            places[pair]: sign
            for pair, sign in self._grid_signs(comparison).items()
            if pair in places
        }
        header = ["Table", *(f"{name} {each.lower()}" for name in names for each in figures)]
        grid = ReportTable(
            ["Table", *names],
            [
                [table, *(Spread(first, pattern, rest) for first, *rest in row)]
                for table, row in rows
            ],
            dict.fromkeys(names, metric.format),
            bold={places[pair] for pair in self._best(figures[centre], metric)},
            signs=signs,
            notes=[f"{caption}. Each table's best {kind} is bold.", *_notes(signs.values())],
            is_grid=True,
            csv=ReportTable(header, [[table, *chain(*row)] for table, row in rows]),
        )
        return grid.transposed("Algorithm") if len(names) > len(tables) else grid

    def _grid_signs(self, comparison: Comparison) -> dict[tuple[str, str], str]:
        signs = dict(self._signs.items())
        for table, standing in comparison.by_table.items():
            for name in standing.leaders:
                signs[table, name] = signs[table, name] or SIGNIFICANT
        return signs

    def _figures(self, metric: Metric) -> pd.DataFrame:
        values = self._groups[metric.column]
        extremes = (
            {"Best": "min", "Worst": "max"} if metric.better else {"Least": "min", "Most": "max"}
        )
        if metric.better == HIGHER:
            extremes = {"Best": "max", "Worst": "min"}
        figures = values.agg(**extremes, Mean="mean", Deviation="std", Median="median")
        quartiles = zip(GRIDS["median"][-1], map(values.quantile, (0.25, 0.75)), strict=True)
        return figures.assign(**dict(quartiles))

    def _best(self, values: pd.Series, metric: Metric) -> set[tuple[str, str]]:
        """Each table with its best algorithms, among those whose figures compare."""
        if metric.better is None:
            return set()
        whole = self._groups[metric.column].count() == self._counts["Runs"]
        losses = metric.sign * values.where(whole & (self._signs == ""))
        least = losses.groupby(level="table", observed=True).transform("min")
        return set(losses.index[losses <= least + metric.tie])

    def _listed(
        self,
        frame: pd.DataFrame,
        formats: Mapping[str, str],
        best: Mapping[int, set[tuple[str, str]]],
        for_csv: pd.DataFrame,
    ) -> ReportTable:
        """`best` is by the columns' numbers."""
        pairs = list(enumerate(frame.index))
        bold = {(row, column) for row, pair in pairs for column in best if pair in best[column]}
        signs: dict[Place, str] = {(row, 1): self._signs[pair] for row, pair in pairs}
        csv = ReportTable(*_header_and_rows(for_csv.join(self._over)))
        return ReportTable(
            *_header_and_rows(frame), formats, bold, signs, _notes(signs.values()), csv=csv
        )


def failures(runs: Runs) -> ReportTable:
    failed = runs.frame[runs.frame["failed"]]
    reasons = failed["reason"].map({each: anonymous(each) for each in failed["reason"].unique()})
    counts = failed.groupby([*_PAIR, "status", reasons], observed=True).size()
    rows = [(*group, count) for group, count in counts.items()]
    return ReportTable(["Table", "Algorithm", "Status", "Reason", "Cells"], rows)


def over_budget(runs: Runs) -> ReportTable:
    over = runs.frame[runs.frame["over_budget"]]
    rows = []
    for (table, name), own in over.groupby(_PAIR, observed=True):
        evaluations, seconds, _ = runs.budgets[name]
        spent = own["work"].max(), own["seconds"].max()
        rows.append((table, name, len(own), spent[0], evaluations, spent[1], seconds))
    header = ["Table", "Algorithm", "Cells", "Most evaluations", "Budget", "Most seconds", "Limit"]
    return ReportTable(header, rows, {"Most evaluations": ",.0f", "Most seconds": ",.3f"})


def time_to_target(runs: Runs, within: float) -> ReportTable:
    """A median needs more than half of the runs to arrive."""
    times = {
        axis: {
            pair: curves.times_to_target(own, axis, within)
            for pair, own in curves.on_axis(runs.frame, axis).groupby(_PAIR, observed=True)
        }
        for axis in curves.AXES
    }
    rows = []
    for pair, seconds in times["seconds"].items():
        medians = (float(np.median(each.get(pair, np.inf))) for each in times.values())
        reached = int(np.isfinite(seconds).sum())
        rows.append(
            (*pair, len(seconds), reached, *(each if each < np.inf else None for each in medians))
        )
    formats = {"Median evaluations": ",.0f", "Median seconds": ",.3f"}
    note = f"The target is within {within:g} of the best score found on the same rows."
    return ReportTable(
        ["Table", "Algorithm", "Runs", "Reached", *formats], rows, formats, notes=[note]
    )


def _header_and_rows(frame: pd.DataFrame) -> tuple[list[str], list[tuple[object, ...]]]:
    rows = zip(frame.index, frame.itertuples(index=False, name=None), strict=True)
    return ["Table", "Algorithm", *frame.columns], [(*pair, *values) for pair, values in rows]


def _notes(signs: Iterable[str]) -> list[str]:
    used = set("".join(signs))
    return [f"{sign} {note}" for sign, note in _NOTES.items() if sign in used]
