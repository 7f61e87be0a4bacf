"""Shards: parts of a grid that run apart, each in a folder of its own inside the campaign's."""

import re
from collections import Counter
from collections.abc import Iterator

from cluster.folder import Location, inside
from distbn.campaign.folder import SHARDS, names_in
from distbn.campaign.grid import Cell, Grid, Shard

_FOLDER = re.compile(r"\d+-of-\d+")


def dealt(grid: Grid, count: int) -> Iterator[tuple[Cell, int]]:
    """Each distinct cell, with the number of its shard.

    A cell's cost depends on its table and algorithm, so such cells go to the shards in turn. Two
    shards differ by at most one cell: in all, on each table, and of each algorithm on a table.
    """
    sizes = Counter((cell.dataset, cell.variant) for cell in grid.distinct_cells())
    turns, total = {}, 0
    # Each table starts with another algorithm, or with one seed the slowest could fill a shard.
    for pair in sorted(sizes, key=lambda pair: (pair[0], sum(pair) % len(grid.variants))):
        turns[pair], total = total, total + sizes[pair]
    for cell in grid.distinct_cells():
        yield cell, turns[cell.dataset, cell.variant] % count + 1
        turns[cell.dataset, cell.variant] += 1


def cells_of(grid: Grid, shard: Shard | None) -> Iterator[Cell]:
    if shard is None:
        return grid.distinct_cells()
    return (cell for cell, number in dealt(grid, shard.total) if number == shard.number)


def shard_folder(folder: Location, shard: Shard | None) -> Location:
    """Where a run with this `--out` writes."""
    return inside(folder, f"{SHARDS}/{shard.number}-of-{shard.total}") if shard else folder


def shards_in(folder: Location) -> list[Location]:
    shards = inside(folder, SHARDS)
    return [inside(shards, name) for name in names_in(shards) if _FOLDER.fullmatch(name)]
