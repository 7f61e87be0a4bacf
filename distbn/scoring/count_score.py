"""The base of the scores that are a `Formula` of counts, and their compiled backend."""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet, size_of
from distbn.jit import Flags, Ints, kernel
from distbn.scoring.backend import Backend, make_backend, state_loader, store_state
from distbn.scoring.counting import Columns, configurations_of, table_fits
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.formulas import STATES, Formula, penalty, score_family
from distbn.scoring.score import BaseScore
from distbn.scoring.sweep import Sweep, sweep_extensions


class CountScore(BaseScore):
    @abstractmethod
    def formula(self, table: Table) -> Formula:
        """See `make_formula`."""

    def fixed_point_score(self, node: int, parents: ParentSet) -> int:
        return _score_family(self._indexed.columns, self._formula, node, parents)

    def make_backend(self) -> Backend:
        state = State(self._indexed.columns, self._formula, self._indexed.sweep)
        return make_backend(state, _store, _local_score, _score_extensions, _upper_bound, _fits)

    @cached_property
    def _formula(self) -> Formula:
        formula = self.formula(self._indexed.table)
        formula.per_configuration[:] += round(self._extra_penalty * UNIT) * (STATES - 1)
        return formula


class State(NamedTuple):
    columns: Columns
    formula: Formula
    sweep: Sweep


_load = state_loader(State)


@kernel
def _score_family(columns: Columns, formula: Formula, node: int, parents: ParentSet) -> int:
    """For Python to call. In this module, it shares its machine code with the backend."""
    return score_family(columns, formula, node, parents)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@kernel
def _local_score(block: Ints, node: int, parents: ParentSet) -> int:
    columns, formula, _ = _load(block)
    return score_family(columns, formula, node, parents)


@kernel
def _score_extensions(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> int:
    columns, formula, sweep = _load(block)
    sweep_extensions(sweep, columns, formula, node, parents, candidates, floor, scores)
    return 0


@kernel
def _upper_bound(block: Ints, node: int, parents: ParentSet) -> int:
    columns, formula, _ = _load(block)
    configurations = configurations_of(columns.arity, parents)
    return -penalty(formula, configurations, columns.arity[node], size_of(parents))


@kernel
def _fits(block: Ints, node: int, parents: ParentSet) -> int:
    return table_fits(_load(block).columns.arity, node, parents)
