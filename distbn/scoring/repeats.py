"""Fold a long table's repeated rows into fewer rows with weights.

A popcount can weigh only whole words. So weights are powers of two, and the rows of one weight lie
together and fill whole words: a row that occurs five times is held once at 4 and once at 1.
"""

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.jit import WORD

FEWEST_ROWS = 20_000
MOST_DISTINCT = 0.6
"""With fewer rows, or a greater share of distinct ones, folding saves less than it costs."""


def fold_repeats(table: Table) -> tuple[Table, NDArray[np.uint32]]:
    """Rows and their weights, heaviest first, that give the same counts as `table`."""
    keys = _row_keys(table) if table.rows >= FEWEST_ROWS else None
    if keys is None:
        return table, np.ones(table.rows, np.uint32)
    _, firsts, left = np.unique(keys, return_index=True, return_counts=True)
    in_order = np.argsort(firsts)  # so that any stretch of rows is like the rest
    firsts, left = firsts[in_order], left[in_order]
    rows, weights = [], []
    for power in range(int(left.max()).bit_length() - 1, -1, -1):
        held = np.repeat(np.arange(len(left)), left >> power)
        if power:
            held = held[: len(held) // WORD * WORD]
        left -= np.bincount(held, minlength=len(left)) << power
        rows.append(firsts[held])
        weights.append(np.full(len(held), 1 << power, np.uint32))
    return table.take(np.concatenate(rows)), np.concatenate(weights)


def _row_keys(table: Table) -> NDArray[np.int64] | None:
    """A number for each row that only its repeats share, or None once too many rows differ."""
    keys, bound = np.zeros(table.rows, np.int64), 1
    for column, (codes, states) in enumerate(zip(table.codes, table.arity, strict=True), 1):
        keys, bound = keys * states + codes, bound * int(states)
        if bound >> 55 or column == len(table.codes):  # one more column could overflow
            distinct, keys = np.unique(keys, return_inverse=True)
            if (bound := len(distinct)) > MOST_DISTINCT * table.rows:
                return None
    return keys
