"""A campaign's finished cells, as the report reads them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from cluster.folder import Location, title_of
from distbn.campaign.budget import Budget, budgets_of
from distbn.campaign.folder import read_grid, stored_in
from distbn.campaign.grid import Grid
from distbn.campaign.report.curves import fits_score
from distbn.campaign.report.metrics import METRICS, Metric, own_metric
from distbn.campaign.results import batches
from distbn.errors import InputError, unknown
from distbn.registry import EXACT
from distbn.report.privacy import without_folders

MOST_TRACES = 50
"""Runs of one algorithm on one table behind a line of the plots."""


@dataclass(frozen=True)
class Runs:
    """`frame` has the results' columns, with `table` and `algorithm` in the spec's order, and:

    failed, void: The run gave no result; it failed or passed its budget, and so cannot win.
    cut_short: It is a run of `exact` that a budget ended, and so gave only a heuristic's network.
    fewer_members: It is an ensemble whose budget did not pay for all its resamples.
    draw, sample: Runs with one `draw` had the same data, and with one `sample` and `fold` the same
        rows of it. Each is the seed, or -1 if the seed makes no difference.
    work: The evaluations, if they are counted like ours.
    best_score, shortfall: The best score on the same rows, and how far below it the run ended.
    plotted, other_score: It is among the plotted runs; its trace was left out, as of another score.
    """

    grid: Grid
    frame: pd.DataFrame

    @cached_property
    def metrics(self) -> list[Metric]:
        every = [*METRICS.values(), *map(own_metric, self.grid.metrics)]
        measured = [each for each in every if self.frame[each.column].notna().any()]
        return [each.formatted_for(self.frame[each.column].abs().max()) for each in measured]

    @property
    def algorithms(self) -> list[str]:
        """Those with a finished cell."""
        return list(self.frame["algorithm"].cat.remove_unused_categories().cat.categories)

    @cached_property
    def budgets(self) -> dict[str, Budget]:
        return dict(zip(self.frame["algorithm"].cat.categories, budgets_of(self.grid), strict=True))

    def metric(self, name: str | None) -> Metric:
        """By default the error, if every table has a class to predict, and else the score."""
        if name is None:
            errors = self.frame.groupby("table", observed=True)["error"].count()
            return METRICS["error" if errors.all() else "score"]
        if name not in (measured := {each.name: each for each in self.metrics}):
            raise unknown("metric for this campaign:", name, measured)
        if measured[name].better is None:
            raise InputError(
                f'To rank by {name}, give it `better = "higher"` or "lower" and run again.'
            )
        return measured[name]


def read_runs(folder: Location) -> Runs:
    """From the journal, which is up to date even while the campaign runs, or after a kill."""
    grid, seen = read_grid(folder), Counter[tuple[str, int, str]]()
    own = {each.name: own_metric(each).column for each in grid.metrics}
    with stored_in(folder) as journal:
        parts = [_without_bulk(batch, own, seen) for batch in batches(grid, journal)]
    if not parts:
        raise InputError(f"No cell of the campaign in {title_of(folder)} has finished yet.")
    frame = pd.concat(parts, ignore_index=True)
    frame = frame.astype(dict.fromkeys([*METRICS, *own.values(), "fold"], float))
    titles = frame["network"] + "-" + frame["rows"].astype(str)
    frame["table"] = pd.Categorical(titles, [each.title for each in grid.datasets])
    names = [each.name for each in grid.variants]
    frame["algorithm"] = pd.Categorical(frame["algorithm"], names).rename_categories(_public(names))
    frame["failed"] = frame["status"] != "ok"
    frame["over_budget"] = frame["over_budget"].isin([True])
    frame["void"] = frame["failed"] | frame["over_budget"]
    exact = [each.settings.get("algorithm") == EXACT for each in grid.variants]
    stopped = frame["stopped_because"].isin(["evaluations", "time limit"])
    frame["cut_short"] = stopped & np.array(exact)[frame["algorithm"].cat.codes]
    ensembles = np.array(["ensemble" in each.settings for each in grid.variants])
    frame["fewer_members"] = stopped & ensembles[frame["algorithm"].cat.codes]
    fresh = frame["table"].isin([each.title for each in grid.datasets if each.fresh])
    frame["draw"] = frame["seed"].where(fresh, -1)
    frame["sample"] = frame["seed"].where(fresh | frame["fold"].notna(), -1)
    runs = Runs(grid, frame)
    counting = [name for name, budget in runs.budgets.items() if budget.counts_like_ours]
    frame["work"] = frame["evaluations"].where(frame["algorithm"].isin(counting))
    _add_shortfalls(frame)
    return runs


def _add_shortfalls(frame: pd.DataFrame) -> None:
    """A run over its budget sets no target for the others, unless all are over."""
    rows = [frame["table"], frame["sample"], frame["fold"]]
    kept, any_run = (
        scores.groupby(rows, observed=True, dropna=False).transform("max")
        for scores in (frame["score"].mask(frame["void"]), frame["score"])
    )
    frame["best_score"] = kept.fillna(any_run)
    frame["shortfall"] = (frame["best_score"] - frame["score"]).clip(lower=0)


def _public(names: list[str]) -> list[str]:
    """An entry without a `name` is called after its file, whose folders stay out of a report."""
    taken, public = set(names), []
    for name in names:
        if (short := without_folders(name)) != name:
            while short in taken:
                short += "′"
            taken.add(short)
        public.append(short)
    return public


def _without_bulk(
    batch: pa.RecordBatch, renamed: dict[str, str], seen: Counter[tuple[str, int, str]]
) -> pd.DataFrame:
    part = batch.drop_columns(["arcs", "key"]).to_pandas().rename(columns=renamed)
    wanted = []
    for pair in zip(part["network"], part["rows"], part["algorithm"], strict=True):
        seen[pair] += 1
        wanted.append(seen[pair] <= MOST_TRACES)
    other_score = [
        trace is not None and not fits_score(trace, score)
        for trace, score in zip(part["trace"], part["score"], strict=True)
    ]
    traces = part["trace"].where(np.array(wanted) & ~np.array(other_score), None)
    return part.assign(trace=traces, plotted=wanted, other_score=other_score)
