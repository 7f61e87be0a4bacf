"""results.parquet: a row for each finished cell of the grid, in the grid's order."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cluster.folder import Location
from cluster.storage import open_folder
from distbn.campaign.budget import budgets_of
from distbn.campaign.folder import RESULTS
from distbn.campaign.grid import Cell, Grid
from distbn.campaign.journal import Journal, Record
from distbn.campaign.records import SCHEMA
from distbn.files import atomic

BATCH_ROWS = 1000


def batches(grid: Grid, journal: Journal) -> Iterator[pa.RecordBatch]:
    rows = _rows(grid, journal)
    while some := list(islice(rows, BATCH_ROWS)):
        yield pa.RecordBatch.from_pylist(some, _schema(grid))


def write_results(folder: Location, grid: Grid, journal: Journal) -> None:
    with (
        open_folder(folder).staging() as local,
        atomic(local / RESULTS) as draft,
        pq.ParquetWriter(draft, _schema(grid)) as writer,
    ):
        for batch in batches(grid, journal):
            writer.write_batch(batch)


def _schema(grid: Grid) -> pa.Schema:
    own = [(each.name, pa.float64()) for each in grid.metrics]
    return pa.schema([*SCHEMA, *own], SCHEMA.metadata)


def _rows(grid: Grid, journal: Journal) -> Iterator[dict[str, Any]]:
    """Names come from the grid, so renaming an entry runs nothing again."""
    budgets = budgets_of(grid)
    for cell in grid.cells():
        if record := grid.record(cell, journal):
            dataset = grid.datasets[cell.dataset]
            yield {
                **record,
                "network": dataset.network,
                "rows": dataset.rows,
                "seed": cell.seed,
                "fold": cell.fold if dataset.folds > 1 else None,
                "algorithm": grid.variants[cell.variant].name,
                "over_budget": budgets[cell.variant].exceeded_by(record),
                **_own_metrics(grid, journal, cell, record),
            }


def _own_metrics(grid: Grid, journal: Journal, cell: Cell, record: Record) -> dict[str, Any]:
    keys = zip(grid.metrics, grid.metric_keys(cell, record), strict=True)
    return {metric.name: (journal.get(key) or {}).get("value") for metric, key in keys}
