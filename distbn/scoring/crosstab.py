"""Cross a family of few cells with every state of every variable, from a mask of each cell's rows.

Most rows of a real table fall in a few cells. So the fullest cell is not counted but found by
subtraction, other full ones are counted by popcounts, and the rest row by row. The rows are taken
a stretch at a time, so that the masks stay in the processor's cache. The rows in which an
experiment set the node make a spare cell, after the last, so that the cells add up to the table.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSet, size_of
from distbn.jit import WORD, Counts, WordMatrix, Words, subkernel
from distbn.scoring.counting import (
    STRETCH,
    Columns,
    configurations_of,
    count_common,
    intersect,
    lowest_bit,
    suits_bits,
)
from distbn.scoring.lanes import Lanes, count_lanes

MOST_CELLS = 64

# Rough costs, in the time to count one word.
PER_COUNT = 48
PER_LISTED_ROW = 8
PER_ROW_AND_BLOCK = 3


class Crosstab(NamedTuple):
    masks: WordMatrix  # [cell, word of the stretch]
    sizes: Counts  # each cell's rows in the stretch
    listed: Counts  # those of one cell
    counts: Annotated[NDArray[np.uint32], types.uint32[:, ::1]]  # [cell, lane]


def make_crosstab(lanes: Lanes) -> Crosstab:
    return Crosstab(
        masks=np.zeros((MOST_CELLS + 1, STRETCH), np.uint64),
        sizes=np.zeros(MOST_CELLS + 1, np.uint32),
        listed=np.zeros(STRETCH * WORD, np.uint32),
        counts=np.zeros((MOST_CELLS + 1, len(lanes.totals)), np.uint32),
    )


@subkernel
def fits_crosstab(columns: Columns, node: int, parents: ParentSet) -> bool:
    return suits_bits(columns, node, parents, MOST_CELLS)


@subkernel
def _split_cells(
    masks: WordMatrix, cells: int, columns: Columns, variable: int, start: int, words: int
) -> int:
    """Split each cell by the states of `variable`, in place, and so from the last one down."""
    first, states = columns.first_bit[variable], columns.arity[variable]
    for cell in range(cells * states - 1, -1, -1):
        shown = columns.bit_sets[first + cell % states, start : start + words]
        intersect(shown, masks[cell // states], masks[cell])
    return cells * states


@subkernel
def _mask_cells(
    crosstab: Crosstab, columns: Columns, node: int, parents: ParentSet, start: int, words: int
) -> int:
    """Fill the masks and sizes for a stretch, and return its fullest cell."""
    masks, sizes, experiments = crosstab.masks, crosstab.sizes, len(columns.intervened) > 0
    for word in range(words):
        masks[0, word] = ~(columns.intervened[node, start + word] if experiments else np.uint64(0))
    cells, fullest = 1, 0
    for slot in range(size_of(parents)):
        cells = _split_cells(masks, cells, columns, parents[slot], start, words)
    cells = _split_cells(masks, cells, columns, node, start, words)
    for word in range(words if experiments else 0):
        masks[cells, word] = columns.intervened[node, start + word]
    for cell in range(cells + experiments):
        sizes[cell] = count_common(masks[cell, :words], masks[cell])
        if sizes[cell] > sizes[fullest]:
            fullest = cell
    return fullest


@subkernel
def _count_by_popcounts(
    mask: Words, rows: int, columns: Columns, start: int, counts: Counts
) -> None:
    weight = columns.weights[start * WORD]
    for variable in range(len(columns.arity)):
        first, rest = columns.first_bit[variable], rows
        if first != NONE:
            last = first + columns.arity[variable] - 1
            for lane in range(first, last):
                count = count_common(mask, columns.bit_sets[lane, start:])
                counts[lane] += count * weight
                rest -= count
            counts[last] += rest * weight


@subkernel
def _list_rows(mask: Words, start: int, listed: Counts) -> None:
    place, one = np.uint64(0), np.uint64(1)
    for word in range(len(mask)):
        rest = mask[word]
        while rest:
            listed[place] = (start + word) * WORD + lowest_bit(rest)
            rest &= rest - one
            place += one


@subkernel
def _count_cell(
    crosstab: Crosstab, cell: int, lanes: Lanes, columns: Columns, start: int, words: int
) -> None:
    mask, rows = crosstab.masks[cell, :words], crosstab.sizes[cell]
    popcounts = max(len(lanes.arity) - len(columns.arity), len(lanes.arity) // 2)
    per_row = PER_LISTED_ROW + PER_ROW_AND_BLOCK * len(lanes.row_bits)
    if popcounts * (words + PER_COUNT) < rows * per_row:
        _count_by_popcounts(mask, rows, columns, start, crosstab.counts[cell])
    else:
        _list_rows(mask, start, crosstab.listed)
        count_lanes(lanes.row_bits, columns.weights, crosstab.listed[:rows], crosstab.counts[cell])


@subkernel
def _subtract_others(crosstab: Crosstab, fullest: int, cells: int, totals: Counts) -> None:
    rest = crosstab.counts[fullest]
    for lane in range(len(rest)):
        rest[lane] = totals[lane]
    for cell in range(cells):
        counts = crosstab.counts[cell]
        for lane in range(len(rest) if cell != fullest else 0):
            rest[lane] -= counts[lane]


@subkernel
def cross_tabulate(
    crosstab: Crosstab, lanes: Lanes, columns: Columns, node: int, parents: ParentSet
) -> None:
    """Fill `counts[configuration * states + state]`, which must be zero. The family must fit."""
    spare = configurations_of(columns.arity, parents) * columns.arity[node]
    cells = spare + (len(columns.intervened) > 0)
    stretches, skipped = len(columns.stretches) - 1, NONE
    for turn in range(stretches):
        stretch = (turn + stretches // 2) % stretches
        start = columns.stretches[stretch]
        words = columns.stretches[stretch + 1] - start
        fullest = _mask_cells(crosstab, columns, node, parents, start, words)
        if skipped == NONE:  # any cell would be right, so a typical stretch may choose
            skipped = fullest
        for cell in range(cells):
            if cell != skipped and crosstab.sizes[cell]:
                _count_cell(crosstab, cell, lanes, columns, start, words)
    _subtract_others(crosstab, skipped, cells, lanes.totals)
    for lane in range(len(lanes.totals) if cells > spare else 0):
        crosstab.counts[spare, lane] = 0
