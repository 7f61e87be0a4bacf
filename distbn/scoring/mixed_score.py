"""The base of the scores of tables with discrete variables and measurements, and their backend."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    no_parents,
    same_set,
    size_of,
)
from distbn.jit import Flags, Floats, Ints, inline_kernel, kernel, subkernel
from distbn.limits import MAX_GAUSSIAN_PARENTS, MAX_PARENTS, MAX_TABLE_CELLS
from distbn.scoring.backend import Backend, make_backend, state_loader, store_state
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.measured_score import MeasuredScore
from distbn.scoring.measurements.conditional import (
    Conditional,
    conditional_likelihoods,
    make_conditional,
)
from distbn.scoring.measurements.groups import (
    Rows,
    Shape,
    count_likelihood,
    group_rows,
    make_rows,
    shape_of,
)
from distbn.scoring.measurements.linear import (
    LARGEST_FAMILY,
    LinearFamilies,
    estimate_linear,
    likelihood_formula,
    make_families,
    score_linear,
)
from distbn.scoring.measurements.logistic import (
    Newton,
    find_step,
    logistic_likelihood,
    make_newton,
)
from distbn.scoring.measurements.moments import collinear
from distbn.scoring.regressions import MAX_COEFFICIENTS

APART = 1e-3
"""In nats. A search tries only one of several equal estimates."""
OPTIMISM = 1.3
"""The gain of a whole logistic fit is seldom more than so many times that of its first step."""


class MixedScore(MeasuredScore):
    """The log-likelihood, less a penalty for each parameter."""

    may_pool: ClassVar[bool] = False
    """Whether a measurement's regressions may share their slopes and variance, if that pays."""
    least_freedom: ClassVar[int] = 1
    """The degrees of freedom that a regression needs. bnlearn asks for one."""
    logistic_slope: ClassVar[float] = 1.0
    """How many parameters one counts as."""

    @abstractmethod
    def per_parameter(self, table: Table) -> float:
        """In nats."""

    def make_backend(self) -> Backend:
        table, moments = self._indexed.table, self._indexed.moments
        penalty = self.per_parameter(table) + self._extra_penalty
        linear = make_families(table, moments, likelihood_formula(moments, penalty))
        rows, changed = make_rows(table, moments, linear.rank), no_parents(width=LARGEST_FAMILY)
        derived = collinear(moments.covariances[moments.sizes.argmax()])
        work = (
            make_conditional(rows, derived, self.least_freedom),
            make_newton(rows),
            Fit(np.full(1, NONE), changed.copy(), np.zeros(1)),
        )
        penalties = round(penalty * UNIT), round(penalty * (self.logistic_slope - 1) * UNIT)
        state = State(
            linear, rows, *work, *penalties, self.may_pool, np.argsort(table.arity), changed
        )
        kernels = _local_score, _score_extensions, _upper_bound, _fits, _estimate_gains
        return make_backend(state, _store, *kernels)


class Fit(NamedTuple):
    node: Ints  # one number
    parents: ParentSet
    value: Floats  # one number


class State(NamedTuple):
    linear: LinearFamilies
    rows: Rows
    conditional: Conditional
    newton: Newton
    last_fit: Fit
    per_parameter: int
    per_logistic_slope: int  # on top of that
    may_pool: bool
    measured_first: Ints
    changed: ParentSet  # scratch


_load = state_loader(State)


@inline_kernel
def _parameters(states: int, shape: Shape) -> int:
    if states:
        return (shape.configurations + shape.measured) * (states - 1)
    return shape.configurations * (shape.measured + 2)


@inline_kernel
def _shape_fits(states: int, shape: Shape) -> bool:
    parameters = _parameters(states, shape)
    if shape.discrete > MAX_PARENTS or (
        states and shape.measured and parameters > MAX_COEFFICIENTS
    ):
        return False
    return max(parameters, shape.configurations * states) <= MAX_TABLE_CELLS


@inline_kernel
def _penalty(state: State, states: int, shape: Shape) -> int:
    slopes = shape.measured * max(states - 1, 0)
    return state.per_parameter * _parameters(states, shape) + state.per_logistic_slope * slopes


@subkernel
def _fit_logistic(block: Ints, node: int, parents: ParentSet) -> float:
    """Leave its probabilities in `newton`. A search asks for the same fit several times running."""
    state = _load(block)
    last, rows = state.last_fit, state.rows
    if last.node[0] != node or not same_set(last.parents, parents):
        groups, measured = group_rows(rows, parents), shape_of(rows.arity, parents).measured
        last.value[0] = logistic_likelihood(state.newton, rows, node, groups, measured)
        last.node[0] = node
        copy_set(parents, last.parents)
    return last.value[0]


@subkernel
def _score(block: Ints, node: int, parents: ParentSet) -> int:
    state = _load(block)
    rows, states = state.rows, state.rows.arity[node]
    shape = shape_of(rows.arity, parents)
    if not _shape_fits(states, shape):
        return IMPOSSIBLE
    if states == 0 and shape.discrete == 0:
        return score_linear(state.linear, node, parents)
    penalty = _penalty(state, states, shape)
    if states and shape.measured:
        return round(_fit_logistic(block, node, parents) * UNIT) - penalty
    if states == 0:
        found = conditional_likelihoods(state.conditional, rows, node, parents)
        pooled = found.pooled - state.per_parameter * (shape.configurations + shape.measured + 1)
        best = max(found.separate - penalty, pooled if state.may_pool else IMPOSSIBLE)
        return state.linear.formula.offsets[node] + best
    return count_likelihood(rows, node, group_rows(rows, parents)) - penalty


@inline_kernel
def _toggle(parents: ParentSet, other: int, changed: ParentSet) -> bool:
    """False if there is no room for another parent."""
    copy_set(parents, changed)
    if contains(parents, other):
        drop_parent(changed, other)
    elif size_of(parents) < MAX_GAUSSIAN_PARENTS:
        add_parent(changed, other)
    else:
        return False
    return True


@subkernel
def _estimate_logistic(block: Ints, node: int, parents: ParentSet, other: int) -> float:
    """With `other` toggled in `changed`.

    An addition is judged by one step from the present fit (Rao's test), and the removal of a
    measurement by Wald's. That of a discrete parent counts as losing nothing.
    """
    state = _load(block)
    rows, states = state.rows, state.rows.arity[node]
    shape, changed = shape_of(rows.arity, parents), shape_of(rows.arity, state.changed)
    if not _shape_fits(states, changed):
        return -math.inf
    saved = (_penalty(state, states, shape) - _penalty(state, states, changed)) / UNIT
    likelihood = _fit_logistic(block, node, parents)
    if contains(parents, other) and rows.arity[other]:
        return saved + APART * other
    if contains(parents, other):
        return saved - state.newton.losses[other] / OPTIMISM
    if likelihood > saved:  # not even a perfect fit would pay
        return -math.inf
    groups = group_rows(rows, state.changed)
    return saved + OPTIMISM * find_step(state.newton, rows, node, groups, changed.measured)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@kernel
def _local_score(block: Ints, node: int, parents: ParentSet) -> int:
    return _score(block, node, parents)


@kernel
def _upper_bound(block: Ints, node: int, parents: ParentSet) -> int:
    """A probability is at most one, but a density has no limit."""
    state = _load(block)
    states, shape = state.rows.arity[node], shape_of(state.rows.arity, parents)
    return -_penalty(state, states, shape) if states else -IMPOSSIBLE


@kernel
def _score_extensions(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> int:
    changed = _load(block).changed
    for other in range(len(scores)):
        scores[other] = IMPOSSIBLE
        possible = candidates[other] and not contains(parents, other)
        if (
            possible
            and _toggle(parents, other, changed)
            and _upper_bound(block, node, changed) > floor
        ):
            scores[other] = _score(block, node, changed)
    return 0


@kernel
def _fits(block: Ints, node: int, parents: ParentSet) -> int:
    arity = _load(block).rows.arity
    return _shape_fits(arity[node], shape_of(arity, parents))


@kernel
def _estimate_gains(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> int:
    """Where there is no quicker way, the gain itself."""
    state = _load(block)
    arity, shape = state.rows.arity, shape_of(state.rows.arity, parents)
    score, linear = _score(block, node, parents), arity[node] == 0 and shape.discrete == 0
    if linear:
        estimate_linear(state.linear, node, parents, gains)
    for other in state.measured_first:  # which share their grouping
        if linear and arity[other] == 0:
            continue
        if not (candidates[other] and _toggle(parents, other, state.changed)):
            gains[other] = -math.inf
        elif arity[node] and (shape.measured or arity[other] == 0):
            gains[other] = _estimate_logistic(block, node, parents, other)
        else:
            gains[other] = (_score(block, node, state.changed) - score) / UNIT
    return 0
