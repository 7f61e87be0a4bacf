"""A network's cross-validated error and log-loss, without refitting it.

With all else observed, only the families that hold the class affect it. For every row and every
wrong class, each such family adds a term to the log odds of that class against the true one, from
the counts outside the row's fold. The terms are cached by family and are integers, so their sum is
updated exactly from one network to the next, by replacing the families that differ.

A row in which an experiment set a variable is left out of that variable's family, both when it is
counted and when it is predicted. One in which it set the class is not predicted at all.

The terms of families with measurements come from `regressions.py`.
"""

import math
from pkgutil import resolve_name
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
from distbn.jit import FlagMatrix, IntMatrix, Ints, hot_kernel, inline_kernel, kernel, subkernel
from distbn.limits import MAX_STATES, MAX_TABLE_CELLS
from distbn.scoring.backend import call_kernel
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.counting import Columns, index_columns, label_cells
from distbn.scoring.fixed_point import UNIT

CACHE_BYTES = 1 << 28
MOST_SLOTS = 1 << 14
MOST_TABULATED = 1 << 18
"""Cases in a table with counts. With more, logarithms are computed and not looked up."""

MARGIN_SHIFT = 20
"""Losses are tabulated at margins 2**MARGIN_SHIFT / UNIT apart, which is 1/64."""
MARGIN_REACH = 1024
WEIGHT_BITS = 34
"""Fractional weights become integers whose sum has this many bits. A Brier score then fits 63."""

LogOdds = Annotated[NDArray[np.int32], types.int32[:, ::1]]  # [wrong class, row]


class Loss(NamedTuple):
    errors: int
    """The weight of the rows that are predicted wrongly."""
    brier: int
    """In fixed point: the sum of 2p², where p is the chance of a row's strongest wrong class
    against its own. A narrow miss and a narrow hit both cost about ½, and a sure miss 2."""
    log_loss: int
    """In fixed point: the sum of −ln P(a row's own class). 0 unless the validator measures it."""


class Validator(NamedTuple):
    columns: Columns  # with the rows sorted by fold
    target: int
    fold_edges: Ints
    weights: Ints
    unit_weight: int  # the integer that stands for a weight of 1
    test_weights: Ints  # 0 where the class was set
    intervened: FlagMatrix  # [node, row], or empty
    logs: Ints  # ln(k / 2), or empty if counts are fractional or too large
    penalties: Ints  # a row's Brier score, by margin
    softplus: Ints  # ln(1 + exp(−margin)), by margin; empty unless the log-loss is measured
    keys: FamilyKeys
    log_odds: Annotated[NDArray[np.int32], types.int32[:, :, ::1]]  # for each slot of `keys`
    ties: IntMatrix  # the initial sums, which break ties
    sums: IntMatrix
    summed: ParentSets  # the network whose terms are in `sums`
    loss: Ints  # of that network; -1 errors before the first
    margins: Ints
    context: ParentSet
    family_weights: Ints
    counts: Ints
    regressions: Ints  # the state of a kernel for families with measurements
    regression_kernel: int  # its address, or 0


def make_validator(
    table: Table, target: int, folds: Ints, slots: int = MOST_SLOTS, log_loss: bool = False
) -> Validator:
    """`folds` gives each row's fold."""
    table = table.take(np.argsort(folds, kind="stable"))
    nodes, wrong_classes = len(table.variables), int(table.arity[target]) - 1
    keys = make_keys(max(min(slots, CACHE_BYTES // (4 * wrong_classes * table.rows)), 1))
    # A tie goes to the first class, and whatever is within the terms' rounding is a tie.
    comes_first = np.arange(wrong_classes)[:, None] < table.codes[target]
    ties = np.where(comes_first, 1, -1) * (2 * nodes + 1)
    whole = table.case_weights is None
    unit_weight = 1 if whole else 2 ** (WEIGHT_BITS - math.ceil(table.size).bit_length())
    weights = np.rint(table.weights * unit_weight).astype(np.int64).clip(1)
    intervened = np.zeros((0, 0), bool) if table.intervened is None else table.intervened
    tabulated = whole and table.cases <= max(table.rows, MOST_TABULATED)
    halves = np.arange(2 * table.cases + MAX_STATES + 1 if tabulated else 0).clip(1) / 2
    margins = (np.arange(-MARGIN_REACH, MARGIN_REACH) + 0.5) * 2**MARGIN_SHIFT / UNIT
    gaps = np.arange(MARGIN_REACH + 2 if log_loss else 0) * 2**MARGIN_SHIFT / UNIT
    fold_edges = np.concatenate([[0], np.bincount(folds).cumsum()])
    regressions, regression_kernel = _regressions(table, target, fold_edges)
    return Validator(
        columns=index_columns(Table(table.variables, table.codes)),
        target=target,
        fold_edges=fold_edges,
        weights=weights,
        unit_weight=unit_weight,
        test_weights=weights * ~intervened[target] if len(intervened) else weights,
        intervened=np.ascontiguousarray(intervened),
        logs=np.rint(np.log(halves) * UNIT).astype(np.int64),
        penalties=np.rint(2 * UNIT / (1 + np.exp(-margins)) ** 2).astype(np.int64),
        softplus=np.rint(np.log1p(np.exp(-gaps)) * UNIT).astype(np.int64),
        keys=keys,
        log_odds=np.zeros((len(keys.node), wrong_classes, table.rows), np.int32),
        ties=ties,
        sums=ties.copy(),
        summed=no_parents(nodes),
        loss=np.full(3, -1),
        margins=np.zeros(table.rows, np.int64),
        context=no_parents(),
        family_weights=weights.copy(),
        counts=np.zeros(MAX_TABLE_CELLS, np.int64),
        regressions=regressions,
        regression_kernel=regression_kernel,
    )


def _regressions(table: Table, target: int, fold_edges: Ints) -> tuple[Ints, int]:
    if not table.numbers:
        return np.zeros(0, np.int64), 0
    # By name, or this module's kernels would be compiled anew whenever those change.
    return resolve_name("distbn.classify.regressions:regression_terms")(table, target, fold_edges)


@inline_kernel
def _log_count(logs: Ints, unit_weight: int, count: int, halves: int) -> int:
    """In fixed point, the logarithm of a count that is raised by so many halves."""
    if len(logs):  # unsigned indexes spare Numba the check for negative ones
        return logs[np.uint64(2 * count + halves)]
    return round(math.log(count / unit_weight + halves / 2) * UNIT)


@subkernel
def _count_context(validator: Validator) -> None:
    """Count the class within the context, and leave each row's cell in the columns' labels."""
    columns, counts, weights = validator.columns, validator.counts, validator.family_weights
    configurations = label_cells(columns, validator.target, validator.context)
    for cell in range(configurations * columns.arity[validator.target]):
        counts[cell] = 0
    for row in range(len(weights)):
        counts[columns.labels[row]] += weights[row]


@subkernel
def add_log_odds(validator: Validator, halves: int, sign: int, log_odds: LogOdds) -> None:
    """Add `sign` times the log odds among the rows of other folds that share a row's context.

    Every count is raised by that many `halves`.
    """
    columns, edges, counts = validator.columns, validator.fold_edges, validator.counts
    logs, unit_weight = validator.logs, validator.unit_weight
    _count_context(validator)
    for fold in range(len(edges) - 1):
        rows = slice(edges[fold], edges[fold + 1])
        cells, classes = columns.labels[rows], columns.codes[validator.target][rows]
        weights = validator.family_weights[rows]
        for row in range(len(cells)):
            counts[cells[row]] -= weights[row]
        for wrong in range(len(log_odds)):
            terms = log_odds[wrong][rows]
            for row in range(len(cells)):
                other = np.uint32(cells[row] - classes[row] + wrong + (wrong >= classes[row]))
                against = _log_count(logs, unit_weight, counts[other], halves)
                own = _log_count(logs, unit_weight, counts[cells[row]], halves)
                terms[row] += sign * (against - own)
        for row in range(len(cells)):
            counts[cells[row]] += weights[row]


@subkernel
def _count_terms(validator: Validator, node: int, parents: ParentSet, log_odds: LogOdds) -> None:
    """ln θ = ln(N_ijk + ½) − ln(N_ij + r/2). In the class's own family the second term cancels."""
    for terms in log_odds:
        for row in range(len(terms)):
            terms[row] = 0
    intervened = validator.intervened
    for row in range(intervened.shape[1]):
        validator.family_weights[row] = 0 if intervened[node, row] else validator.weights[row]
    copy_set(parents, validator.context)
    if node != validator.target:
        drop_parent(validator.context, validator.target)
        add_log_odds(validator, validator.columns.arity[node], -1, log_odds)
        add_parent(validator.context, node)
    add_log_odds(validator, 1, 1, log_odds)


@subkernel
def _family_terms(validator: Validator, node: int, parents: ParentSet, log_odds: LogOdds) -> None:
    address, intervened = validator.regression_kernel, validator.intervened
    if not (address and call_kernel(address, (validator.regressions, node, parents, log_odds))):
        _count_terms(validator, node, parents, log_odds)
    for terms in log_odds:
        for row in range(intervened.shape[1]):
            terms[row] *= not intervened[node, row]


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
        weight = validator.test_weights[row]
        errors += weight * (margins[row] > 0)
        step = min(max(margins[row] >> MARGIN_SHIFT, -MARGIN_REACH), MARGIN_REACH - 1)
        brier += weight * validator.penalties[np.uint32(step + MARGIN_REACH)]
    validator.loss[0], validator.loss[1] = errors, brier // validator.unit_weight


@inline_kernel
def _log_add(softplus: Ints, first: int, second: int) -> int:
    """ln(exp(first) + exp(second)) in fixed point, interpolated to within 10⁻⁵."""
    gap = min(abs(first - second), MARGIN_REACH << MARGIN_SHIFT)
    step = gap >> MARGIN_SHIFT
    near, far = softplus[np.uint32(step)], softplus[np.uint32(step + 1)]
    between = (far - near) * (gap - (step << MARGIN_SHIFT)) >> MARGIN_SHIFT
    return max(first, second) + near + between


@subkernel
def _compute_log_loss(validator: Validator) -> None:
    """A row's loss is ln(1 + the sum of its wrong classes' odds against its own)."""
    losses, softplus = validator.margins, validator.softplus
    for wrong in range(len(validator.sums)):
        sums = validator.sums[wrong]
        for row in range(len(sums)):
            losses[row] = _log_add(softplus, losses[row] if wrong else 0, sums[row])
    total = 0.0  # a loss has no bound, so that its product with a weight might not fit an integer
    for row in range(len(losses)):
        total += validator.test_weights[row] * float(losses[row])
    validator.loss[2] = round(total / validator.unit_weight)


@hot_kernel
def by_log_loss(validator: Validator) -> bool:
    return len(validator.softplus) > 0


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
        if by_log_loss(validator):
            _compute_log_loss(validator)
    return Loss(validator.loss[0], validator.loss[1], max(validator.loss[2], 0))


def error_rate(validator: Validator, graph: ParentSets) -> float:
    return cross_validate(validator, graph).errors / int(validator.test_weights.sum())


def mean_log_loss(validator: Validator, graph: ParentSets) -> float:
    """In nats for each case."""
    cases = int(validator.test_weights.sum()) / validator.unit_weight
    return cross_validate(validator, graph).log_loss / UNIT / cases
