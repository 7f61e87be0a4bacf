"""A campaign's finished cells, as the report reads them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from distbn.campaign.folder import JOURNAL, read_grid
from distbn.campaign.grid import Grid
from distbn.campaign.journal import reading
from distbn.campaign.report.metrics import METRICS, Metric
from distbn.campaign.results import batches
from distbn.errors import InputError, unknown

MOST_TRACES = 50
"""Runs of one algorithm on one table behind a line of the convergence plots."""


@dataclass(frozen=True)
class Runs:
    """`frame` has the results' columns, with `table` and `algorithm` in the spec's order."""

    grid: Grid
    frame: pd.DataFrame

    @property
    def metrics(self) -> list[Metric]:
        return [each for each in METRICS.values() if self.frame[each.column].notna().any()]

    def metric(self, column: str | None) -> Metric:
        """By default the error, if every table has a class to predict, and else the score."""
        if column is None:
            errors = self.frame.groupby("table", observed=True)["error"].count()
            return METRICS["error" if errors.all() else "score"]
        if column not in (measured := [each.column for each in self.metrics]):
            raise unknown("metric for this campaign:", column, measured)
        return METRICS[column]


def read_runs(folder: Path) -> Runs:
    """From the journal, which is up to date even while the campaign runs, or after a kill."""
    grid, seen = read_grid(folder), Counter[tuple[str, int, str]]()
    with reading(folder / JOURNAL) as journal:
        parts = [_without_bulk(batch, seen) for batch in batches(grid, journal)]
    if not parts:
        raise InputError(f"No cell of the campaign in {folder} has finished yet.")
    frame = pd.concat(parts, ignore_index=True).astype(dict.fromkeys(METRICS, float))
    titles = frame["network"] + "-" + frame["rows"].astype(str)
    frame["table"] = pd.Categorical(titles, [each.title for each in grid.datasets])
    frame["algorithm"] = pd.Categorical(frame["algorithm"], [each.name for each in grid.variants])
    frame["failed"] = frame["status"] != "ok"
    # Runs with one `draw` had the same data, and with one `sample` and `fold` the same rows of it.
    fresh = frame["table"].isin([each.title for each in grid.datasets if each.fresh])
    frame["draw"] = frame["seed"].where(fresh, -1)
    frame["sample"] = frame["seed"].where(fresh | frame["fold"].notna(), -1)
    best = frame.groupby(["table", "sample", "fold"], observed=True, dropna=False)["score"]
    frame["best_score"] = best.transform("max")
    frame["shortfall"] = frame["best_score"] - frame["score"]
    return Runs(grid, frame)


def _without_bulk(batch: pa.RecordBatch, seen: Counter[tuple[str, int, str]]) -> pd.DataFrame:
    part = batch.drop_columns(["arcs", "key"]).to_pandas()
    wanted = []
    for pair in zip(part["network"], part["rows"], part["algorithm"], strict=True):
        seen[pair] += 1
        wanted.append(seen[pair] <= MOST_TRACES)
    return part.assign(trace=part["trace"].where(wanted, None), plotted=wanted)
