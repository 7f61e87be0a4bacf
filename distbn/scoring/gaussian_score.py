"""The base of the scores of tables of measurements alone, and their compiled backend."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import ParentSet, add_parent, contains, copy_set, no_parents, size_of
from distbn.jit import Flags, Floats, Ints, kernel
from distbn.limits import MAX_GAUSSIAN_PARENTS
from distbn.scoring.backend import Backend, make_backend, state_loader, store_state
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.measured_score import MeasuredScore
from distbn.scoring.measurements.linear import (
    LARGEST_FAMILY,
    LinearFamilies,
    LinearFormula,
    estimate_linear,
    make_families,
    score_linear,
)
from distbn.scoring.measurements.moments import Moments

MARGIN = 1.0
"""In nats: far more than rounding takes from an estimate."""


class GaussianScore(MeasuredScore):
    @abstractmethod
    def formula(self, moments: Moments) -> LinearFormula:
        """With `extra_penalty` for each parameter."""

    def make_backend(self) -> Backend:
        table, moments = self._indexed.table, self._indexed.moments
        families = make_families(table, moments, self.formula(moments))
        state = State(families, np.zeros(len(table.variables)), no_parents(width=LARGEST_FAMILY))
        kernels = _local_score, _score_extensions, _upper_bound, _fits, _estimate_gains
        return make_backend(state, _store, *kernels)


class State(NamedTuple):
    families: LinearFamilies
    gains: Floats  # scratch
    extended: ParentSet


_load = state_loader(State)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@kernel
def _local_score(block: Ints, node: int, parents: ParentSet) -> int:
    return score_linear(_load(block).families, node, parents)


@kernel
def _score_extensions(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> int:
    families, gains, extended = _load(block)
    estimate_linear(families, node, parents, gains)
    needed = (floor - score_linear(families, node, parents)) / UNIT - MARGIN
    if size_of(parents) == MAX_GAUSSIAN_PARENTS:
        needed = math.inf
    for other in range(len(scores)):
        scores[other] = IMPOSSIBLE
        if candidates[other] and gains[other] > needed and not contains(parents, other):
            copy_set(parents, extended)
            add_parent(extended, other)
            scores[other] = score_linear(families, node, extended)
    return 0


@kernel
def _upper_bound(block: Ints, node: int, parents: ParentSet) -> int:
    """A density has no limit."""
    return -IMPOSSIBLE


@kernel
def _fits(block: Ints, node: int, parents: ParentSet) -> int:
    return 1


@kernel
def _estimate_gains(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, gains: Floats
) -> int:
    estimate_linear(_load(block).families, node, parents, gains)
    return 0
