"""Cross a family with every state of every variable, by popcounts.

With few cells and few variables this beats sorting the rows. The rows are taken a stretch at a
time, so that the cells' masks stay in the processor's cache.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSet, size_of
from distbn.jit import WordMatrix, kernel, subkernel
from distbn.scoring.counting import Columns, configurations_of, count_common, intersect

MOST_CELLS = 256
STRETCH = 256  # words

# Rough costs, in the time to count one word.
PER_COUNT = 48
PER_SORTED_ROW = 20


class Crosstab(NamedTuple):
    masks: WordMatrix  # [cell, word of the stretch]
    counts: Annotated[NDArray[np.uint32], types.uint32[:, ::1]]  # [cell, row of `bit_sets`]


def make_crosstab(columns: Columns) -> Crosstab:
    return Crosstab(
        masks=np.zeros((MOST_CELLS, STRETCH), np.uint64),
        counts=np.zeros((MOST_CELLS, len(columns.bit_sets)), np.uint32),
    )


@kernel
def crosstab_pays(columns: Columns, node: int, parents: ParentSet) -> bool:
    cells = configurations_of(columns.arity, parents) * columns.arity[node]
    possible = cells <= MOST_CELLS and columns.first_bit[node] != NONE
    for slot in range(size_of(parents)):
        possible &= columns.first_bit[parents[slot]] != NONE
    lanes, words = columns.bit_sets.shape
    counts = cells * max(lanes - len(columns.arity), lanes // 2)
    return possible and counts * (words + PER_COUNT) < len(columns.labels) * PER_SORTED_ROW


@subkernel
def _split_cells(masks: WordMatrix, cells: int, columns: Columns, variable: int, start: int) -> int:
    """Split each cell by the states of `variable`, in place, and so from the last one down."""
    first, states = columns.first_bit[variable], columns.arity[variable]
    for cell in range(cells * states - 1, -1, -1):
        shown = columns.bit_sets[first + cell % states, start : start + STRETCH]
        intersect(shown, masks[cell // states], masks[cell])
    return cells * states


@subkernel
def _count_cell(crosstab: Crosstab, cell: int, columns: Columns, start: int, end: int) -> None:
    mask, counts = crosstab.masks[cell, : end - start], crosstab.counts[cell]
    rows = count_common(mask, mask)
    for variable in range(len(columns.arity) if rows else 0):
        first, rest = columns.first_bit[variable], rows
        if first != NONE:
            last = first + columns.arity[variable] - 1
            for lane in range(first, last):
                count = count_common(mask, columns.bit_sets[lane, start:end])
                counts[lane] += count
                rest -= count
            counts[last] += rest


@kernel
def cross_tabulate(crosstab: Crosstab, columns: Columns, node: int, parents: ParentSet) -> None:
    """Add to `counts[configuration * states + state]`. The family must have bit sets, and fit."""
    masks, words = crosstab.masks, columns.bit_sets.shape[1]
    for start in range(0, words, STRETCH):
        for word in range(STRETCH):
            masks[0, word] = ~np.uint64(0)
        cells = 1
        for slot in range(size_of(parents)):
            cells = _split_cells(masks, cells, columns, parents[slot], start)
        for cell in range(_split_cells(masks, cells, columns, node, start)):
            _count_cell(crosstab, cell, columns, start, min(start + STRETCH, words))
