"""A network's cross-validated error, without refitting it.

With all else observed, only the families that hold the class bear on it. Each casts a vote for
every row and every wrong class: the log odds of that class against the true one, from the counts
outside the row's fold. Votes are cached by family and are integers, so their running sum can go
from one network to the next by trading the families that differ, and never drifts.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.parent_sets import (
    ParentSet,
    ParentSets,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    no_parents,
    same_set,
)
from distbn.jit import IntMatrix, Ints, kernel, subkernel
from distbn.limits import MAX_STATES
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.counting import Columns, count_by_rows, index_columns
from distbn.scoring.fixed_point import UNIT

CACHE_BYTES = 1 << 28
MOST_SLOTS = 1 << 14

MARGIN_SHIFT = 20
"""The Brier score is tabulated at margins 2**MARGIN_SHIFT / UNIT apart, which is 1/64."""
MARGIN_REACH = 1024

Votes = Annotated[NDArray[np.int32], types.int32[:, ::1]]  # [wrong class, row]


class Loss(NamedTuple):
    errors: int
    brier: int
    """In fixed point: the sum of 2p², where p is the chance of a row's strongest wrong class
    against its own. A narrow miss and a narrow hit both cost about ½, and a sure miss 2."""


class Validator(NamedTuple):
    columns: Columns  # with the rows sorted by fold
    target: int
    fold_edges: Ints
    logs: Ints  # ln(k / 2)
    penalties: Ints  # Brier's, by margin
    keys: FamilyKeys
    votes: Annotated[NDArray[np.int32], types.int32[:, :, ::1]]  # for each slot of `keys`
    ties: IntMatrix  # the sum before any vote
    sums: IntMatrix
    summed: ParentSets  # the network whose votes are in `sums`
    loss: Ints  # of that network; -1 errors before the first
    margins: Ints
    context: ParentSet


def make_validator(table: Table, target: int, folds: Ints, slots: int = MOST_SLOTS) -> Validator:
    """`folds` gives each row's fold."""
    table = table.take(np.argsort(folds, kind="stable"))
    nodes, rivals = len(table.variables), int(table.arity[target]) - 1
    keys = make_keys(max(min(slots, CACHE_BYTES // (4 * rivals * table.rows)), 1))
    # A tie goes to the first class, and whatever is within the votes' rounding is a tie.
    ties = np.where(np.arange(rivals)[:, None] < table.codes[target], 1, -1) * (2 * nodes + 1)
    halves = np.arange(2 * table.rows + MAX_STATES + 1).clip(1) / 2
    margins = (np.arange(-MARGIN_REACH, MARGIN_REACH) + 0.5) * 2**MARGIN_SHIFT / UNIT
    return Validator(
        columns=index_columns(table),
        target=target,
        fold_edges=np.concatenate([[0], np.bincount(folds).cumsum()]),
        logs=np.rint(np.log(halves) * UNIT).astype(np.int64),
        penalties=np.rint(2 * UNIT / (1 + np.exp(-margins)) ** 2).astype(np.int64),
        keys=keys,
        votes=np.zeros((len(keys.node), rivals, table.rows), np.int32),
        ties=ties,
        sums=ties.copy(),
        summed=no_parents(nodes),
        loss=np.full(2, -1),
        margins=np.zeros(table.rows, np.int64),
        context=no_parents(),
    )


@kernel
def add_log_odds(validator: Validator, halves: int, sign: int, votes: Votes) -> None:
    """Add `sign` times the log odds among the rows of other folds that share a row's context.

    Every count is raised by that many `halves`.
    """
    columns, edges, logs = validator.columns, validator.fold_edges, validator.logs[halves:]
    count_by_rows(columns, validator.target, validator.context)
    counts = columns.counts
    for fold in range(len(edges) - 1):
        rows = slice(edges[fold], edges[fold + 1])
        cells, classes = columns.labels[rows], columns.codes[validator.target][rows]
        for cell in cells:
            counts[cell] -= 1
        for rival in range(len(votes)):
            cast = votes[rival][rows]
            for row in range(len(cells)):
                # Unsigned indexes spare Numba the check for negative ones.
                other = np.uint32(cells[row] - classes[row] + rival + (rival >= classes[row]))
                theirs, ours = np.uint32(2 * counts[other]), np.uint32(2 * counts[cells[row]])
                cast[row] += sign * (logs[theirs] - logs[ours])
        for cell in cells:
            counts[cell] += 1


@subkernel
def _cast_votes(validator: Validator, node: int, parents: ParentSet, votes: Votes) -> None:
    """ln θ = ln(N_ijk + ½) − ln(N_ij + r/2). In the class's own family the second term cancels."""
    for cast in votes:
        for row in range(len(cast)):
            cast[row] = 0
    copy_set(parents, validator.context)
    if node != validator.target:
        drop_parent(validator.context, validator.target)
        add_log_odds(validator, validator.columns.arity[node], -1, votes)
        add_parent(validator.context, node)
    add_log_odds(validator, 1, 1, votes)


@subkernel
def _has_a_vote(validator: Validator, node: int, parents: ParentSet) -> bool:
    return node == validator.target or contains(parents, validator.target)


@kernel
def tally(validator: Validator, node: int, parents: ParentSet, sign: int) -> bool:
    """Add a family's votes to the sums, or take them out. False if it has none."""
    if not _has_a_vote(validator, node, parents):
        return False
    slot = slot_for(validator.keys, node, parents)
    if claim(validator.keys, slot, node, parents):
        _cast_votes(validator, node, parents, validator.votes[slot])
    for rival in range(len(validator.sums)):
        sums, cast = validator.sums[rival], validator.votes[slot, rival]
        if sign > 0:
            for row in range(len(sums)):
                sums[row] += cast[row]
        else:
            for row in range(len(sums)):
                sums[row] -= cast[row]
    return True


@subkernel
def _quicker_afresh(validator: Validator, graph: ParentSets) -> bool:
    """Whether more votes would have to be taken out than could stay."""
    balance = 0
    for node in range(len(graph)):
        if _has_a_vote(validator, node, validator.summed[node]):
            balance += -1 if same_set(validator.summed[node], graph[node]) else 1
    return balance > 0


@subkernel
def _compute_loss(validator: Validator) -> None:
    margins = validator.margins
    for rival in range(len(validator.sums)):
        sums = validator.sums[rival]
        for row in range(len(sums)):
            margins[row] = max(margins[row], sums[row]) if rival else sums[row]
    errors = brier = 0
    for row in range(len(margins)):
        errors += margins[row] > 0
        step = min(max(margins[row] >> MARGIN_SHIFT, -MARGIN_REACH), MARGIN_REACH - 1)
        brier += validator.penalties[np.uint32(step + MARGIN_REACH)]
    validator.loss[0], validator.loss[1] = errors, brier


@kernel
def cross_validate(validator: Validator, graph: ParentSets) -> Loss:
    """Every table of `graph` must be within the limit."""
    afresh = changed = validator.loss[0] < 0 or _quicker_afresh(validator, graph)
    for rival in range(len(validator.sums) if afresh else 0):
        sums, ties = validator.sums[rival], validator.ties[rival]
        for row in range(len(sums)):
            sums[row] = ties[row]
    for node in range(len(graph)):
        if afresh or not same_set(validator.summed[node], graph[node]):
            changed |= not afresh and tally(validator, node, validator.summed[node], -1)
            changed |= tally(validator, node, graph[node], 1)
            copy_set(graph[node], validator.summed[node])
    if changed:
        _compute_loss(validator)
    return Loss(validator.loss[0], validator.loss[1])
