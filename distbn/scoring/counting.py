"""Count a family: how often a node shows each state under each configuration of its parents.

Both ways fill `counts[configuration * states + state]` and return how many configurations they
wrote. Either may skip or renumber configurations, which no score depends on. A row in which an
experiment set the node does not count.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.parent_sets import NONE, WIDTH, ParentSet, size_of
from distbn.jit import WORD, Counts, Ints, WordMatrix, Words, inline_kernel, subkernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.bits import popcount

Codes = Annotated[NDArray[np.uint8], types.Array(types.uint8, 2, "C", readonly=True)]

MOST_STATES_AS_BITS = 32
"""A variable with more states gets no bit sets: they would outweigh its codes fourfold."""

MOST_CELLS_BY_BITS = 160
"""Past this many cells, one pass over the rows is quicker than a popcount for each cell."""

STRETCH = 256  # words


class Columns(NamedTuple):
    """A table indexed for counting, with the room that counting needs."""

    codes: Codes
    weights: Counts  # of each row, in whole units, heaviest first
    stretches: Ints  # cuts the words into runs of one weight and at most STRETCH
    arity: Ints
    first_bit: Ints  # a variable's first row in `bit_sets`, or NONE
    bit_sets: WordMatrix  # for each state of each variable, the rows that show it
    intervened: WordMatrix  # for each variable, the rows that set it. Empty without experiments
    masks: WordMatrix  # masks[d]: the rows that count, and match the first d parents
    next_state: Ints
    labels: Counts  # each row's parent configuration
    renumbered: Counts  # all zero between calls
    counts: Counts


def index_columns(table: Table, weights: Counts | None = None) -> Columns:
    """`weights` stand in for the table's own, and may change only between words."""
    weights = np.ones(table.rows, np.uint32) if weights is None else weights
    arity = table.arity
    bits = np.where(arity <= MOST_STATES_AS_BITS, arity, 0)
    words = -(-table.rows // WORD)
    masks = np.zeros((WIDTH, words), np.uint64)
    masks[0] = ~masks[0]
    changes = np.flatnonzero(np.diff(weights[::WORD])) + 1
    columns = Columns(
        codes=table.codes,
        weights=weights,
        stretches=np.unique([*range(0, words, STRETCH), *changes, words]),
        arity=arity,
        first_bit=np.where(bits > 0, np.cumsum(bits) - bits, NONE),
        bit_sets=np.zeros((bits.sum(), words), np.uint64),
        intervened=_intervened_rows(table, words),
        masks=masks,
        next_state=np.zeros(WIDTH, np.int64),
        labels=np.zeros(table.rows, np.uint32),
        renumbered=np.zeros(MAX_TABLE_CELLS, np.uint32),
        counts=np.zeros(MAX_TABLE_CELLS + 1, np.uint32),
    )
    as_bytes = columns.bit_sets.view(np.uint8)[:, : -(-table.rows // 8)]
    for codes, first, states in zip(table.codes, columns.first_bit, bits, strict=True):
        shown = codes == np.arange(states, dtype=np.uint8)[:, None]
        as_bytes[first : first + states] = np.packbits(shown, axis=1, bitorder="little")
    return columns


def _intervened_rows(table: Table, words: int) -> WordMatrix:
    if table.intervened is None:
        return np.zeros((0, words), np.uint64)
    bit_sets = np.zeros((len(table.variables), words), np.uint64)
    packed = np.packbits(table.intervened, axis=1, bitorder="little")
    bit_sets.view(np.uint8)[:, : packed.shape[1]] = packed
    return bit_sets


@inline_kernel
def configurations_of(arity: Ints, parents: ParentSet) -> int:
    """The number of parent configurations, or some number past the limit on a table's size."""
    configurations = 1
    for slot in range(size_of(parents)):
        configurations = min(configurations * arity[parents[slot]], MAX_TABLE_CELLS + 1)
    return configurations


@inline_kernel
def table_fits(arity: Ints, node: int, parents: ParentSet) -> bool:
    return configurations_of(arity, parents) * arity[node] <= MAX_TABLE_CELLS


@inline_kernel
def count_common(first: Words, second: Words) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@inline_kernel
def intersect(first: Words, second: Words, result: Words) -> bool:
    """Fill `result`, and say whether any row is in it."""
    seen = np.uint64(0)
    for word in range(len(first)):
        both = first[word] & second[word]
        result[word] = both
        seen |= both
    return seen != 0


@subkernel
def _weigh_common(columns: Columns, first: Words, second: Words) -> int:
    total = 0
    for stretch in range(len(columns.stretches) - 1):
        start, end = columns.stretches[stretch], columns.stretches[stretch + 1]
        total += count_common(first[start:end], second[start:]) * columns.weights[start * WORD]
    return total


@subkernel
def count_by_bits(columns: Columns, node: int, parents: ParentSet) -> int:
    """Walk the tree of parent states depth first, leaving out branches that no row takes."""
    size, states = size_of(parents), columns.arity[node]
    masks, next_state, bit_sets = columns.masks, columns.next_state, columns.bit_sets
    for word in range(masks.shape[1] if len(columns.intervened) else 0):
        masks[0, word] = ~columns.intervened[node, word]
    configurations = depth = next_state[0] = 0
    while depth >= 0:
        if depth == size:
            for state in range(states):
                shown = bit_sets[columns.first_bit[node] + state]
                cell = configurations * states + state
                columns.counts[cell] = _weigh_common(columns, masks[depth], shown)
            configurations += 1
            depth -= 1
        elif next_state[depth] == columns.arity[parents[depth]]:
            depth -= 1
        else:
            shown = bit_sets[columns.first_bit[parents[depth]] + next_state[depth]]
            next_state[depth] += 1
            if intersect(masks[depth], shown, masks[depth + 1]):
                depth += 1
                next_state[depth] = 0
    return configurations


@subkernel
def _refine_labels(columns: Columns, variable: int) -> None:
    labels, codes = columns.labels, columns.codes[variable]
    states = np.uint32(columns.arity[variable])
    for row in range(len(labels)):
        labels[row] = labels[row] * states + codes[row]


@subkernel
def _close_gaps(columns: Columns) -> int:
    """Renumber the labels that occur from zero, so that a sparse table costs only its rows."""
    labels, renumbered, originals = columns.labels, columns.renumbered, columns.counts
    seen = 0
    for row in range(len(labels)):
        if renumbered[labels[row]] == 0:
            originals[seen] = labels[row]
            seen += 1
            renumbered[labels[row]] = seen
        labels[row] = renumbered[labels[row]] - 1
    for label in range(seen):
        renumbered[originals[label]] = 0
    return seen


@inline_kernel
def lowest_bit(word: np.uint64) -> int:
    return popcount(~word & (word - np.uint64(1)))


@subkernel
def _relabel(labels: Counts, rows: Words, label: int) -> None:
    for word in range(len(rows)):
        rest = rows[word]
        while rest:
            labels[word * WORD + lowest_bit(rest)] = label
            rest &= rest - np.uint64(1)


@subkernel
def label_cells(columns: Columns, node: int, parents: ParentSet) -> int:
    """Put each row's cell in `labels`, and zero in those cells' `counts`.

    The rows that set the node go to a spare cell, after the last.
    """
    labels, counts = columns.labels, columns.counts
    for row in range(len(labels)):
        labels[row] = 0
    for slot in range(size_of(parents)):
        _refine_labels(columns, parents[slot])
    configurations = configurations_of(columns.arity, parents)
    if configurations * columns.arity[node] > len(labels):
        configurations = _close_gaps(columns)
    _refine_labels(columns, node)
    spare = configurations * columns.arity[node]
    if len(columns.intervened):
        _relabel(labels, columns.intervened[node], spare)
    for cell in range(spare + 1):
        counts[cell] = 0
    return configurations


@subkernel
def count_by_rows(columns: Columns, node: int, parents: ParentSet) -> int:
    """One pass over the rows, which also leaves each row's cell in `labels`."""
    configurations = label_cells(columns, node, parents)
    for row in range(len(columns.labels)):
        columns.counts[columns.labels[row]] += columns.weights[row]
    return configurations


@inline_kernel
def suits_bits(columns: Columns, node: int, parents: ParentSet, most_cells: int) -> bool:
    """Whether the family has so few cells, and bit sets for all its variables."""
    cells = configurations_of(columns.arity, parents) * columns.arity[node]
    suits = cells <= most_cells and columns.first_bit[node] != NONE
    for slot in range(size_of(parents)):
        suits &= columns.first_bit[parents[slot]] != NONE
    return suits


@subkernel
def count_family(columns: Columns, node: int, parents: ParentSet) -> int:
    """Count the cheaper way. The family's table must be within MAX_TABLE_CELLS."""
    if suits_bits(columns, node, parents, MOST_CELLS_BY_BITS):
        return count_by_bits(columns, node, parents)
    return count_by_rows(columns, node, parents)
