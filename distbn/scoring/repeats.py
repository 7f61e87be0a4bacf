"""Lay out a table's rows with their weights, and fold repeated rows into one.

A popcount can weigh only whole words. So weights are powers of two, and the rows of one weight lie
together and fill whole words: a row that weighs five is held once at 4 and once at 1.
"""

from dataclasses import replace

import numpy as np

from distbn.data.table import Table
from distbn.jit import WORD, Counts, Ints
from distbn.scoring.weights import whole_weights

FEWEST_ROWS = 20_000
MOST_DISTINCT = 0.6
"""With fewer rows, or a greater share of distinct ones, folding saves less than it costs."""


def weigh_rows(table: Table) -> tuple[Table, Counts]:
    """Rows and their whole weights, heaviest first, that give the same counts as `table`."""
    if not table.weighted:
        return table, np.ones(table.rows, np.uint32)
    return _in_powers_of_two(table, np.arange(table.rows), whole_weights(table).units)


def fold_repeats(table: Table) -> tuple[Table, Counts]:
    """As `weigh_rows`, but with fewer rows if many are repeated."""
    keys = _row_keys(table) if table.rows >= FEWEST_ROWS or table.weighted else None
    if keys is None:
        return weigh_rows(table)
    firsts = np.unique(keys, return_index=True)[1]
    units = np.bincount(keys, whole_weights(table).units).astype(np.int64)
    in_order = np.argsort(firsts)  # so that any stretch of rows is like the rest
    return _in_powers_of_two(table, firsts[in_order], units[in_order])


def _in_powers_of_two(table: Table, rows: Ints, units: Ints) -> tuple[Table, Counts]:
    taken, weights, left = [], [], units.copy()
    for power in range(int(left.max()).bit_length() - 1, -1, -1):
        held = np.repeat(np.arange(len(left)), left >> power)
        if power:
            held = held[: len(held) // WORD * WORD]
        left -= np.bincount(held, minlength=len(left)) << power
        taken.append(rows[held])
        weights.append(np.full(len(held), 1 << power, np.uint32))
    unweighted = replace(table, counts=None, case_weights=None)
    return unweighted.take(np.concatenate(taken)), np.concatenate(weights)


def _row_keys(table: Table) -> Ints | None:
    """Number the distinct rows from zero, or give None once too many differ."""
    columns = list(zip(table.codes, table.arity, strict=True))
    if table.intervened is not None:
        columns += [(was_set, 2) for was_set in table.intervened if was_set.any()]
    keys, bound = np.zeros(table.rows, np.int64), 1
    for column, (codes, states) in enumerate(columns, 1):
        keys, bound = keys * states + codes, bound * int(states)
        if bound >> 55 or column == len(columns):  # one more column could overflow
            distinct, keys = np.unique(keys, return_inverse=True)
            if (bound := len(distinct)) > MOST_DISTINCT * table.rows:
                return None
    return keys
