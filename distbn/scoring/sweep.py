"""Score a parent set with every further parent at once.

That takes the count of every lane in each of the family's cells, and is where a search spends most
of its time. `crosstab.py` counts a family of few cells. For a larger one, the rows are sorted into
their cells and added up, which costs the same however many cells there are.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    add_parent,
    contains,
    copy_set,
    no_parents,
    size_of,
)
from distbn.jit import Counts, Flags, Ints, subkernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.counting import Columns, configurations_of, label_cells
from distbn.scoring.crosstab import Crosstab, cross_tabulate, fits_crosstab, make_crosstab
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import Formula, penalty, prior_term, score_family
from distbn.scoring.lanes import Lanes, count_lanes, make_lanes
from distbn.scoring.terms import term_of


class Sweep(NamedTuple):
    lanes: Lanes
    sorted_rows: Counts
    fronts: Counts  # for each cell, while sorting
    backs: Counts
    in_cell: Counts  # for each lane
    in_configuration: Counts
    lane_scores: Ints
    shares: Ints  # the configurations over which a prior is spread, with that lane's variable
    seen: Ints  # the configurations that occur with that lane's state
    extended: ParentSet
    crosstab: Crosstab


def make_sweep(columns: Columns) -> Sweep:
    lanes = make_lanes(columns)
    return Sweep(
        lanes=lanes,
        sorted_rows=np.zeros_like(columns.labels),
        fronts=np.zeros(MAX_TABLE_CELLS + 1, np.uint32),
        backs=np.zeros(MAX_TABLE_CELLS + 1, np.uint32),
        in_cell=np.zeros_like(lanes.totals),
        in_configuration=np.zeros_like(lanes.totals),
        lane_scores=np.zeros_like(lanes.arity),
        shares=np.zeros_like(lanes.arity),
        seen=np.zeros_like(lanes.arity),
        extended=no_parents(),
        crosstab=make_crosstab(lanes),
    )


@subkernel
def _sort_rows(columns: Columns, cells: int, sweep: Sweep) -> None:
    """A counting sort by cell, which leaves in `counts` each cell's end in `sorted_rows`.

    A cell fills from both ends, so that successive rows of one cell do not wait for each other.
    """
    counts, labels, fronts, backs = columns.counts, columns.labels, sweep.fronts, sweep.backs
    for row in range(len(labels)):
        counts[labels[row]] += 1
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


@subkernel
def _add_cell_terms(sweep: Sweep, formula: Formula, in_cell: Counts, states: int) -> None:
    """Add a cell's terms to the lanes' scores, and clear its counts."""
    in_configuration, scores = sweep.in_configuration, sweep.lane_scores
    if formula.prior:
        for lane in range(len(scores)):
            scores[lane] += prior_term(formula, in_cell[lane], sweep.shares[lane] * states)
    elif formula.small_counts:
        for lane in range(len(scores)):
            scores[lane] += formula.cell_terms[in_cell[lane]]
    else:
        for lane in range(len(scores)):
            scores[lane] += term_of(formula.cell_terms, in_cell[lane], formula.unit)
    for lane in range(len(scores)):
        in_configuration[lane] += in_cell[lane]
        in_cell[lane] = 0


@subkernel
def _subtract_configuration_terms(sweep: Sweep, formula: Formula, states: int) -> None:
    counts, scores = sweep.in_configuration, sweep.lane_scores
    terms = formula.configuration_terms[formula.terms_row[states]]
    if formula.prior:
        for lane in range(len(scores)):
            scores[lane] -= prior_term(formula, counts[lane], sweep.shares[lane])
            sweep.seen[lane] += counts[lane] > 0
    elif formula.small_counts:
        for lane in range(len(scores)):
            scores[lane] -= terms[counts[lane]]
    else:
        for lane in range(len(scores)):
            scores[lane] -= term_of(terms, counts[lane], formula.unit)
    for lane in range(len(scores)):
        counts[lane] = 0


@subkernel
def _score_lanes_by_rows(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    states, counted = columns.arity[node], label_cells(columns, node, parents)
    _sort_rows(columns, counted * states + 1, sweep)  # with the spare cell
    start = 0
    for configuration in range(counted):
        first_row = start
        for end in columns.counts[configuration * states : (configuration + 1) * states]:
            if end > start:
                rows = sweep.sorted_rows[start:end]
                count_lanes(sweep.lanes.row_bits, columns.weights, rows, sweep.in_cell)
                _add_cell_terms(sweep, formula, sweep.in_cell, states)
                start = end
        if start > first_row:
            _subtract_configuration_terms(sweep, formula, states)


@subkernel
def _score_lanes_by_masks(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    cross_tabulate(sweep.crosstab, sweep.lanes, columns, node, parents)
    for configuration in range(configurations):
        seen = False
        for state in range(states):
            in_cell = sweep.crosstab.counts[configuration * states + state]
            if in_cell[columns.first_bit[node] + state]:  # a lane that all its rows show
                _add_cell_terms(sweep, formula, in_cell, states)
                seen = True
        if seen:
            _subtract_configuration_terms(sweep, formula, states)


@subkernel
def _share_among_seen(sweep: Sweep) -> None:
    """Give each lane the configurations that occur with any state of its variable."""
    first = 0
    while first < len(sweep.seen):
        end, seen = first + sweep.lanes.arity[first], 0
        for lane in range(first, end):
            seen += sweep.seen[lane]
        for lane in range(first, end):
            sweep.shares[lane] = seen
        first = end


@subkernel
def _score_lanes(
    sweep: Sweep, columns: Columns, formula: Formula, node: int, parents: ParentSet
) -> None:
    """A sparse prior takes two passes: the first finds how many configurations occur."""
    configurations = configurations_of(columns.arity, parents)
    for lane in range(len(sweep.shares) if formula.prior else 0):
        sweep.shares[lane] = 1 if formula.whole else configurations * sweep.lanes.arity[lane]
        sweep.seen[lane] = 0
    for second_pass in range(1 + formula.sparse):
        if second_pass:
            _share_among_seen(sweep)
        for lane in range(len(sweep.lane_scores)):
            sweep.lane_scores[lane] = 0
        if fits_crosstab(columns, node, parents):
            _score_lanes_by_masks(sweep, columns, formula, node, parents)
        else:
            _score_lanes_by_rows(sweep, columns, formula, node, parents)


@subkernel
def sweep_extensions(
    sweep: Sweep,
    columns: Columns,
    formula: Formula,
    node: int,
    parents: ParentSet,
    candidates: Flags,
    floor: int,
    scores: Ints,
) -> None:
    """See `scorer.score_extensions`. The floor spares counting most tables of many states."""
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    size, lanes_scored = size_of(parents) + 1, False
    for other in range(len(scores)):
        first, extended = columns.first_bit[other], configurations * columns.arity[other]
        bound = -penalty(formula, extended, states, size)
        possible = candidates[other] and bound > floor and extended * states <= MAX_TABLE_CELLS
        if not possible or contains(parents, other):
            scores[other] = IMPOSSIBLE
        elif first == NONE:
            copy_set(parents, sweep.extended)
            add_parent(sweep.extended, other)
            scores[other] = score_family(columns, formula, node, sweep.extended)
        else:
            if not lanes_scored:
                _score_lanes(sweep, columns, formula, node, parents)
                lanes_scored = True
            scores[other] = bound
            for lane in range(first, first + columns.arity[other]):
                scores[other] += sweep.lane_scores[lane]
