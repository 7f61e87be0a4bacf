"""Join shards, or other folders of one spec, into one campaign."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from cluster.folder import Location, title_of
from distbn.campaign.folder import GRID, check_folder, names_in, read_grid, stored_in, writing
from distbn.campaign.grid import Cell, Grid
from distbn.campaign.journal import Journal
from distbn.campaign.results import write_results
from distbn.campaign.shards import dealt, shards_in
from distbn.errors import InputError, listing

MOST_NAMED = 5

_log = logging.getLogger("distbn")


class Merged(NamedTuple):
    grid: Grid
    folders: int
    stored: Counter[str]
    """Distinct cells, by status."""
    missing: int


class _Gaps(NamedTuple):
    missing: list[Cell]
    without_metrics: list[Cell]
    """Those of a shard that was stopped, since metrics are computed after its last cell."""


def merge_campaigns(sources: Sequence[Location], out: Location, partial: bool = False) -> Merged:
    """Write nothing unless all are of one spec and, without `partial`, no cell is missing."""
    grids = {folder: grid for source in sources for folder, grid in _grids_in(source).items()}
    held = {out: grid} if (grid := check_folder(out)) else {}
    grid = _common_grid(grids | held)
    with stored_in(*held | grids) as found:
        gaps = _gaps(grid, found)
        if any(gaps) and not partial:
            advice = "Run what is missing and merge again, or merge the rest with --partial."
            raise InputError(f"{_describe(grid, gaps, grids.values())}\n{advice}")
        with writing(out, grid) as journal:
            journal.take(found, found.all_keys())
            write_results(out, grid, journal)
            records = (grid.record(cell, journal) for cell in grid.distinct_cells())
            stored = Counter(record["status"] for record in records if record)
    if any(gaps):
        _log.warning("%s", _describe(grid, gaps, grids.values()))
    return Merged(grid, len(grids), stored, len(gaps.missing))


def _grids_in(source: Location) -> dict[Location, Grid]:
    """Of the folder and its shards. A shard without one has stored no cell."""
    names = names_in(source)
    folders = [each for each in shards_in(source) if GRID in names_in(each)]
    if GRID in names or not folders:
        folders.insert(0, source)
    return {folder: read_grid(folder) for folder in folders}


def _common_grid(grids: dict[Location, Grid]) -> Grid:
    """As in any run, a shard's spec replaces the one that its campaign's folder held before."""
    replaced = {grid.shard.replaces for grid in grids.values() if grid.shard}
    shards = {folder: grid for folder, grid in grids.items() if grid.shard}
    wholes = {
        folder: grid
        for folder, grid in grids.items()
        if not grid.shard and grid.fingerprint() not in replaced
    }
    (first, grid), *others = (shards | wholes).items()
    for folder, other in others:
        if differences := grid.differences(other):
            raise InputError(
                f"{title_of(first)} and {title_of(folder)} are of different specs. They differ in "
                f"{listing(differences)}. Run the outdated one again with the present spec, which "
                "repeats no cell that still stands, or move it away."
            )
    return grid.model_copy(update={"shard": None})


def _gaps(grid: Grid, journal: Journal) -> _Gaps:
    gaps = _Gaps([], [])
    for cell in grid.distinct_cells():
        if not (record := grid.record(cell, journal)):
            gaps.missing.append(cell)
        elif record["status"] == "ok" and not all(map(journal.get, grid.metric_keys(cell, record))):
            gaps.without_metrics.append(cell)
    return gaps


def _describe(grid: Grid, gaps: _Gaps, merged: Iterable[Grid]) -> str:
    lines = [f"Cells that are missing: {len(gaps.missing):,}"] if gaps.missing else []
    lines += (f"  {grid.title_of(cell)}" for cell in gaps.missing[:MOST_NAMED])
    if len(gaps.missing) > MOST_NAMED:
        lines.append(f"  and {len(gaps.missing) - MOST_NAMED:,} more")
    if gaps.without_metrics:
        lines.append(f"Cells that have run, but lack their metrics: {len(gaps.without_metrics):,}")
    unfinished = {*gaps.missing, *gaps.without_metrics}
    given = {(each.shard.number, each.shard.total) for each in merged if each.shard}
    for total in sorted({total for _, total in given}):
        short = {number for cell, number in dealt(grid, total) if cell in unfinished}
        absent = {number for number in short if (number, total) not in given}
        for state, numbers in (("missing", absent), ("unfinished", short - absent)):
            if numbers:
                lines.append(f"Shards of {total} that are {state}: {_ranges(numbers)}")
    return "\n".join(lines)


def _ranges(numbers: Iterable[int]) -> str:
    """As `sbatch --array` takes them: 1-3,7."""
    runs = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
