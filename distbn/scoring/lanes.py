"""The table held row by row, with one bit for each state of each variable.

Such a state is a lane, numbered as in `Columns.bit_sets`. Adding up rows counts 64 lanes at a time.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE
from distbn.jit import WORD, Counts, Ints, WordMatrix, kernel
from distbn.scoring.bits import BYTE_CAPACITY, add_bit_counts
from distbn.scoring.counting import Columns


class Lanes(NamedTuple):
    row_bits: WordMatrix  # [block of 64 lanes, row]
    arity: Ints  # of each lane's variable
    totals: Counts  # the rows that show each lane's state, padded to whole blocks


@kernel
def set_row_bits(columns: Columns, row_bits: WordMatrix) -> None:
    for variable in range(len(columns.arity)):
        first, codes = columns.first_bit[variable], columns.codes[variable]
        if first != NONE:
            for row in range(len(codes)):
                lane = np.uint64(first + codes[row])
                row_bits[lane >> np.uint64(6), row] |= np.uint64(1) << (lane & np.uint64(63))


@kernel
def count_lanes(row_bits: WordMatrix, weights: Counts, rows: Counts, counts: Counts) -> None:
    """Add to `counts[lane]` the weights of the `rows` that show that lane's state."""
    while len(rows):
        weight, most = weights[rows[0]], min(len(rows), BYTE_CAPACITY)
        alike = most if weights[0] == 1 else 1
        while alike < most and weights[rows[alike]] == weight:
            alike += 1
        for block in range(len(row_bits)):
            add_bit_counts(row_bits[block], rows[:alike], counts[block * WORD :], weight)
        rows = rows[alike:]


def make_lanes(columns: Columns) -> Lanes:
    arity = columns.arity[columns.first_bit != NONE]
    rows, blocks = len(columns.labels), -(-int(arity.sum()) // WORD)
    row_bits, totals = np.zeros((blocks, rows), np.uint64), np.zeros(blocks * WORD, np.uint32)
    set_row_bits(columns, row_bits)
    count_lanes(row_bits, columns.weights, np.arange(rows, dtype=np.uint32), totals)
    return Lanes(row_bits, np.repeat(arity, arity), totals)
