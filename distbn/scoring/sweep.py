"""Score a parent set with every further parent at once.

The table is held a second time, row by row, with one bit for each state of each variable. Once
the rows are sorted into the family's cells, adding up a cell's rows counts 64 states at a time,
however many cells there are. That is where a search spends most of its time.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, add_parent, contains, copy_set, no_parents
from distbn.jit import Counts, Flags, Ints, WordMatrix, kernel, subkernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.bits import BYTE_CAPACITY, WORD, add_bit_counts
from distbn.scoring.counting import Columns, configurations_of, count_by_rows
from distbn.scoring.crosstab import Crosstab, cross_tabulate, crosstab_pays, make_crosstab
from distbn.scoring.formulas import (
    BDEU,
    IMPOSSIBLE,
    Formula,
    cell_term,
    configuration_term,
    penalty,
)
from distbn.scoring.scorer import compute_score


class Sweep(NamedTuple):
    """A lane is one state of one variable, numbered as in `Columns.bit_sets`."""

    row_bits: WordMatrix  # [block of 64 lanes, row]
    lane_arity: Ints
    sorted_rows: Counts
    fronts: Counts  # for each cell, while sorting
    backs: Counts
    in_cell: Counts  # for each lane
    in_configuration: Counts
    lane_scores: Ints
    extended: ParentSet
    crosstab: Crosstab


@kernel
def set_row_bits(columns: Columns, row_bits: WordMatrix) -> None:
    for variable in range(len(columns.arity)):
        first, codes = columns.first_bit[variable], columns.codes[variable]
        if first != NONE:
            for row in range(len(codes)):
                lane = np.uint64(first + codes[row])
                row_bits[lane >> np.uint64(6), row] |= np.uint64(1) << (lane & np.uint64(63))


def make_sweep(columns: Columns) -> Sweep:
    arity = columns.arity[columns.first_bit != NONE]
    rows, blocks = len(columns.labels), -(-int(arity.sum()) // WORD)
    row_bits = np.zeros((blocks, rows), np.uint64)
    set_row_bits(columns, row_bits)
    return Sweep(
        row_bits=row_bits,
        lane_arity=np.repeat(arity, arity),
        sorted_rows=np.zeros(rows, np.uint32),
        fronts=np.zeros(MAX_TABLE_CELLS, np.uint32),
        backs=np.zeros(MAX_TABLE_CELLS, np.uint32),
        in_cell=np.zeros(blocks * WORD, np.uint32),
        in_configuration=np.zeros(blocks * WORD, np.uint32),
        lane_scores=np.zeros(arity.sum(), np.int64),
        extended=no_parents(),
        crosstab=make_crosstab(columns),
    )


@subkernel
def _sort_rows(columns: Columns, cells: int, sweep: Sweep) -> None:
    """A counting sort by cell, which turns each cell's count into its end in `sorted_rows`.

    A cell fills from both ends, so that a run of rows in one cell is not one chain of waits.
    """
    counts, labels, fronts, backs = columns.counts, columns.labels, sweep.fronts, sweep.backs
    end = 0
    for cell in range(cells):
        fronts[cell] = end
        end += counts[cell]
        counts[cell] = backs[cell] = end
    for pair in range(len(labels) // 2):
        first, second = labels[2 * pair], labels[2 * pair + 1]
        front, back = fronts[first], backs[second] - np.uint32(1)
        fronts[first], backs[second] = front + 1, back
        sweep.sorted_rows[front], sweep.sorted_rows[back] = 2 * pair, 2 * pair + 1
    if len(labels) % 2:
        sweep.sorted_rows[fronts[labels[-1]]] = len(labels) - 1


@kernel
def count_lanes(row_bits: WordMatrix, rows: Counts, counts: Counts) -> None:
    """Add to `counts[lane]` how many of `rows` show that lane's state."""
    for block in range(len(row_bits)):
        for start in range(0, len(rows), BYTE_CAPACITY):
            some = rows[start : start + BYTE_CAPACITY]
            add_bit_counts(row_bits[block], some, counts[block * WORD :])


@subkernel
def _settle_cell(sweep: Sweep, formula: Formula, in_cell: Counts, cells: int) -> None:
    """Add a cell's terms to the lanes' scores, and clear its counts."""
    in_configuration, scores = sweep.in_configuration, sweep.lane_scores
    if formula.kind == BDEU:
        for lane in range(len(scores)):
            scores[lane] += cell_term(formula, in_cell[lane], cells * sweep.lane_arity[lane])
    else:
        for lane in range(len(scores)):
            scores[lane] += formula.terms[in_cell[lane]]
    for lane in range(len(scores)):
        in_configuration[lane] += in_cell[lane]
        in_cell[lane] = 0


@subkernel
def _settle_configuration(sweep: Sweep, formula: Formula, configurations: int, states: int) -> None:
    counts, scores = sweep.in_configuration, sweep.lane_scores
    for lane in range(len(scores)):
        extended = configurations * sweep.lane_arity[lane]
        scores[lane] -= configuration_term(formula, counts[lane], extended, states)
        counts[lane] = 0


@subkernel
def _score_lanes_by_rows(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    counted = count_by_rows(columns, node, parents)
    _sort_rows(columns, counted * states, sweep)
    start = 0
    for configuration in range(counted):
        first_row = start
        for end in columns.counts[configuration * states : (configuration + 1) * states]:
            if end > start:
                count_lanes(sweep.row_bits, sweep.sorted_rows[start:end], sweep.in_cell)
                _settle_cell(sweep, formula, sweep.in_cell, configurations * states)
                start = end
        if start > first_row:
            _settle_configuration(sweep, formula, configurations, states)


@subkernel
def _score_lanes_by_bits(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    cross_tabulate(sweep.crosstab, columns, node, parents)
    for configuration in range(configurations):
        for cell in range(configuration * states, (configuration + 1) * states):
            _settle_cell(sweep, formula, sweep.crosstab.counts[cell], configurations * states)
        _settle_configuration(sweep, formula, configurations, states)


@subkernel
def _score_lanes(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    for lane in range(len(sweep.lane_scores)):
        sweep.lane_scores[lane] = 0
    if crosstab_pays(columns, node, parents):
        _score_lanes_by_bits(sweep, columns, formula, node, parents)
    else:
        _score_lanes_by_rows(sweep, columns, formula, node, parents)


@kernel
def score_extensions(
    sweep: Sweep,
    columns: Columns,
    formula: Formula,
    node: int,
    parents: ParentSet,
    candidates: Flags,
    scores: Ints,
) -> None:
    """Set `scores[u]` to the score of `parents` plus u, or IMPOSSIBLE if u cannot be added."""
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    lanes_scored = False
    for other in range(len(scores)):
        first, extended = columns.first_bit[other], configurations * columns.arity[other]
        if not candidates[other] or contains(parents, other) or extended * states > MAX_TABLE_CELLS:
            scores[other] = IMPOSSIBLE
        elif first == NONE:
            copy_set(parents, sweep.extended)
            add_parent(sweep.extended, other)
            scores[other] = compute_score(columns, formula, node, sweep.extended)
        else:
            if not lanes_scored:
                _score_lanes(sweep, columns, formula, node, parents)
                lanes_scored = True
            scores[other] = -penalty(formula, extended, states)
            for lane in range(first, first + columns.arity[other]):
                scores[other] += sweep.lane_scores[lane]
