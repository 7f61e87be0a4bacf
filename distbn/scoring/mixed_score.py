"""The base of the scores of tables with discrete variables and measurements, and their backend."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

from distbn.data.table import Table
from distbn.graph.parent_sets import (
    ParentSet,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    no_parents,
    size_of,
)
from distbn.jit import Flags, Floats, Ints, inline_kernel, kernel, subkernel
from distbn.limits import MAX_GAUSSIAN_PARENTS, MAX_PARENTS, MAX_TABLE_CELLS
from distbn.scoring.backend import Backend, make_backend, state_loader, store_state
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.measurements.conditional import (
    Conditional,
    conditional_likelihood,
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
    forget_coefficients,
    logistic_likelihood,
    make_newton,
)
from distbn.scoring.regressions import MAX_COEFFICIENTS
from distbn.scoring.score import BaseScore

OPTIMISM = 1.3
"""The gain of a whole logistic fit is seldom more than so many times that of its first step."""


class MixedScore(BaseScore):
    """The log-likelihood, less a penalty for each parameter."""

    resamplings = ("corrected", "bootstrap", "subsample")

    @abstractmethod
    def per_parameter(self, table: Table) -> float:
        """In nats."""

    def fixed_point_score(self, node: int, parents: ParentSet) -> int:
        return _local_score(self._backend.state, node, parents)

    def make_backend(self) -> Backend:
        return self._backend

    @cached_property
    def _backend(self) -> Backend:
        table, moments = self._indexed.table, self._indexed.moments
        penalty = self.per_parameter(table) + self._extra_penalty
        linear = make_families(table, moments, likelihood_formula(moments, penalty))
        rows, changed = make_rows(table, moments, linear.rank), no_parents(width=LARGEST_FAMILY)
        work = make_conditional(rows), make_newton(rows)
        state = State(linear, rows, *work, round(penalty * UNIT), changed)
        kernels = _local_score, _score_extensions, _upper_bound, _fits, _estimate_gains
        return make_backend(state, _store, *kernels)


class State(NamedTuple):
    linear: LinearFamilies
    rows: Rows
    conditional: Conditional
    newton: Newton
    per_parameter: int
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


@subkernel
def _score(block: Ints, node: int, parents: ParentSet) -> int:
    state = _load(block)
    rows, states = state.rows, state.rows.arity[node]
    shape = shape_of(rows.arity, parents)
    if not _shape_fits(states, shape):
        return IMPOSSIBLE
    if states == 0 and shape.discrete == 0:
        return score_linear(state.linear, node, parents)
    groups, penalty = group_rows(rows, parents), state.per_parameter * _parameters(states, shape)
    if states == 0:
        likelihood = conditional_likelihood(state.conditional, rows, node, groups, shape.measured)
        return state.linear.formula.offsets[node] + likelihood - penalty
    if shape.measured == 0:
        return count_likelihood(rows, node, groups) - penalty
    nats = logistic_likelihood(state.newton, rows, node, groups, shape.measured)
    return round(nats * UNIT) - penalty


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
def _estimate_logistic(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> None:
    """For additions that give a logistic model: one step from the present fit (Rao's test)."""
    _, rows, _, newton, per_parameter, changed = _load(block)
    states, shape, fitted = rows.arity[node], shape_of(rows.arity, parents), False
    for other in range(len(gains)):
        if candidates[other] and not contains(parents, other) and _toggle(parents, other, changed):
            wider = shape_of(rows.arity, changed)
            if wider.measured and _shape_fits(states, wider):
                if not fitted:
                    logistic_likelihood(
                        newton, rows, node, group_rows(rows, parents), shape.measured
                    )
                    forget_coefficients(newton)
                    fitted = True
                gain = find_step(newton, rows, node, group_rows(rows, changed), wider.measured)
                added = _parameters(states, wider) - _parameters(states, shape)
                gains[other] = OPTIMISM * gain - added * per_parameter / UNIT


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
    return -state.per_parameter * _parameters(states, shape) if states else -IMPOSSIBLE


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
    arity, score = state.rows.arity, _score(block, node, parents)
    linear = arity[node] == 0 and shape_of(arity, parents).discrete == 0
    if linear:
        estimate_linear(state.linear, node, parents, gains)
    for other in range(len(gains)):
        if arity[other] or not linear:
            gains[other] = -math.inf
    if arity[node]:
        _estimate_logistic(block, node, parents, candidates, gains)
    for other in range(len(gains)):
        if (
            candidates[other]
            and gains[other] == -math.inf
            and _toggle(parents, other, state.changed)
        ):
            gains[other] = (_score(block, node, state.changed) - score) / UNIT
    return 0
