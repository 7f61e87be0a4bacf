"""A network's cross-validated error, without refitting it.

With all else observed, only the families that hold the class affect it. For every row and every
wrong class, each such family adds a term to the log odds of that class against the true one, from
the counts outside the row's fold. The terms are cached by family and are integers, so their sum is
updated exactly from one network to the next, by replacing the families that differ.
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

LogOdds = Annotated[NDArray[np.int32], types.int32[:, ::1]]  # [wrong class, row]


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
    penalties: Ints  # a row's Brier score, by margin
    keys: FamilyKeys
    log_odds: Annotated[NDArray[np.int32], types.int32[:, :, ::1]]  # for each slot of `keys`
    ties: IntMatrix  # the initial sums, which break ties
    sums: IntMatrix
    summed: ParentSets  # the network whose terms are in `sums`
    loss: Ints  # of that network; -1 errors before the first
    margins: Ints
    context: ParentSet


def make_validator(table: Table, target: int, folds: Ints, slots: int = MOST_SLOTS) -> Validator:
    """`folds` gives each row's fold."""
    table = table.take(np.argsort(folds, kind="stable"))
    nodes, wrong_classes = len(table.variables), int(table.arity[target]) - 1
    keys = make_keys(max(min(slots, CACHE_BYTES // (4 * wrong_classes * table.rows)), 1))
    # A tie goes to the first class, and whatever is within the terms' rounding is a tie.
    comes_first = np.arange(wrong_classes)[:, None] < table.codes[target]
    ties = np.where(comes_first, 1, -1) * (2 * nodes + 1)
    halves = np.arange(2 * table.rows + MAX_STATES + 1).clip(1) / 2
    margins = (np.arange(-MARGIN_REACH, MARGIN_REACH) + 0.5) * 2**MARGIN_SHIFT / UNIT
    return Validator(
        columns=index_columns(table),
        target=target,
        fold_edges=np.concatenate([[0], np.bincount(folds).cumsum()]),
        logs=np.rint(np.log(halves) * UNIT).astype(np.int64),
        penalties=np.rint(2 * UNIT / (1 + np.exp(-margins)) ** 2).astype(np.int64),
        keys=keys,
        log_odds=np.zeros((len(keys.node), wrong_classes, table.rows), np.int32),
        ties=ties,
        sums=ties.copy(),
        summed=no_parents(nodes),
        loss=np.full(2, -1),
        margins=np.zeros(table.rows, np.int64),
        context=no_parents(),
    )


@subkernel
def add_log_odds(validator: Validator, halves: int, sign: int, log_odds: LogOdds) -> None:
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
        for wrong in range(len(log_odds)):
            terms = log_odds[wrong][rows]
            for row in range(len(cells)):
                # Unsigned indexes spare Numba the check for negative ones.
                other = np.uint32(cells[row] - classes[row] + wrong + (wrong >= classes[row]))
                against, own = np.uint32(2 * counts[other]), np.uint32(2 * counts[cells[row]])
                terms[row] += sign * (logs[against] - logs[own])
        for cell in cells:
            counts[cell] += 1


@subkernel
def _family_terms(validator: Validator, node: int, parents: ParentSet, log_odds: LogOdds) -> None:
    """ln θ = ln(N_ijk + ½) − ln(N_ij + r/2). In the class's own family the second term cancels."""
    for terms in log_odds:
        for row in range(len(terms)):
            terms[row] = 0
    copy_set(parents, validator.context)
    if node != validator.target:
        drop_parent(validator.context, validator.target)
        add_log_odds(validator, validator.columns.arity[node], -1, log_odds)
        add_parent(validator.context, node)
    add_log_odds(validator, 1, 1, log_odds)


@subkernel
def _holds_class(validator: Validator, node: int, parents: ParentSet) -> bool:
    return node == validator.target or contains(parents, validator.target)


@subkernel
def update_sums(validator: Validator, node: int, parents: ParentSet, sign: int) -> bool:
    """Add a family's terms to the sums, or subtract them. False if it lacks the class."""
    if not _holds_class(validator, node, parents):
        return False
    slot = slot_for(validator.keys, node, parents)
    if claim(validator.keys, slot, node, parents):
        _family_terms(validator, node, parents, validator.log_odds[slot])
    for wrong in range(len(validator.sums)):
        sums, terms = validator.sums[wrong], validator.log_odds[slot, wrong]
        if sign > 0:
            for row in range(len(sums)):
                sums[row] += terms[row]
        else:
            for row in range(len(sums)):
                sums[row] -= terms[row]
    return True


@subkernel
def _cheaper_to_reset(validator: Validator, graph: ParentSets) -> bool:
    """Whether more families would have to be subtracted from the sums than could stay."""
    balance = 0
    for node in range(len(graph)):
        if _holds_class(validator, node, validator.summed[node]):
            balance += -1 if same_set(validator.summed[node], graph[node]) else 1
    return balance > 0


@subkernel
def _compute_loss(validator: Validator) -> None:
    margins = validator.margins
    for wrong in range(len(validator.sums)):
        sums = validator.sums[wrong]
        for row in range(len(sums)):
            margins[row] = max(margins[row], sums[row]) if wrong else sums[row]
    errors = brier = 0
    for row in range(len(margins)):
        errors += margins[row] > 0
        step = min(max(margins[row] >> MARGIN_SHIFT, -MARGIN_REACH), MARGIN_REACH - 1)
        brier += validator.penalties[np.uint32(step + MARGIN_REACH)]
    validator.loss[0], validator.loss[1] = errors, brier


@kernel
def cross_validate(validator: Validator, graph: ParentSets) -> Loss:
    """Every table of `graph` must be within the limit."""
    reset = changed = validator.loss[0] < 0 or _cheaper_to_reset(validator, graph)
    for wrong in range(len(validator.sums) if reset else 0):
        sums, ties = validator.sums[wrong], validator.ties[wrong]
        for row in range(len(sums)):
            sums[row] = ties[row]
    for node in range(len(graph)):
        if reset or not same_set(validator.summed[node], graph[node]):
            changed |= not reset and update_sums(validator, node, validator.summed[node], -1)
            changed |= update_sums(validator, node, graph[node], 1)
            copy_set(graph[node], validator.summed[node])
    if changed:
        _compute_loss(validator)
    return Loss(validator.loss[0], validator.loss[1])
