"""A score written in plain Python, and the backend through which kernels call it."""

import math
from abc import abstractmethod
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from distbn.errors import InputError
from distbn.graph.parent_sets import (
    ParentSet,
    add_parent,
    as_row,
    as_tuple,
    contains,
    copy_set,
    no_parents,
)
from distbn.jit import Flags, Ints, kernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.backend import Backend, make_backend, state_loader, store_state
from distbn.scoring.counting import Columns, count_family, table_fits
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT, in_nats
from distbn.scoring.score import BaseScore, IndexedTable
from distbn.scoring.weights import whole_weights

CACHED_FAMILIES = 1 << 18


class Score(BaseScore):
    """The base of your own decomposable score. Define `local_score`.

    Variables are numbered from 0, in an order that changes with the seed.

    Attributes:
        names: The variables' names.
        states: How many states each variable has.
        rows: The sample size: how many rows the table has, or the sum of their weights.
        codes: The table, as a read-only array of state numbers, at `[variable, row]`.
        weights: What each row of `codes` weighs. To read the `codes` of a weighted table, use
            these, and set `uses_weights = True` in your class.
        intervened: Whether an experiment set the value, at `[variable, row]`. To read the `codes`
            of a table with interventions, use this, and set `uses_interventions = True`.
        ess: The value of `--ess`. Set `uses_ess = True` in your class if you use it.
    """

    uses_weights: ClassVar[bool] = False
    uses_interventions: ClassVar[bool] = False

    def __init__(self, data: IndexedTable, ess: float, extra_penalty: float) -> None:
        super().__init__(data, ess, extra_penalty)
        self.names, size = data.table.names, data.table.size
        self.rows = int(size) if size.is_integer() else size
        self._count_unit = whole_weights(data.table).unit
        self.states: tuple[int, ...] = tuple(data.table.arity.tolist())
        self.start()

    @cached_property
    def codes(self) -> NDArray[np.uint8]:
        table = self._indexed.table
        if table.weighted and not self.uses_weights:
            raise self._ignoring(
                "weights", "the rows have counts, weights or filled blanks", "uses_weights"
            )
        if table.intervened is not None and not self.uses_interventions:
            raise self._ignoring("intervened", "experiments set some values", "uses_interventions")
        return table.codes

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        return self._indexed.table.weights

    @cached_property
    def intervened(self) -> NDArray[np.bool_]:
        table = self._indexed.table
        was_set = False if table.intervened is None else table.intervened
        return np.broadcast_to(was_set, table.codes.shape)

    def start(self) -> None:
        """Optional: compute what you need from the table. It is called once for each table."""

    @abstractmethod
    def local_score(self, child: int, parents: tuple[int, ...]) -> float:
        """The score of one family: finite, higher for a better one, and the same on every call."""

    def upper_bound(self, child: int, parents: tuple[int, ...]) -> float:
        """Optional: a score that neither `parents` nor a superset can exceed, for pruning."""
        return math.inf

    def counts(self, child: int, parents: tuple[int, ...]) -> NDArray[Any]:
        """A row for each parent configuration that occurs, and a column for each state.

        They are sums of weights, and whole if those are. A row that set `child` does not count.
        """
        if self.configurations(parents) * self.states[child] > MAX_TABLE_CELLS:
            raise InputError(f"Cannot count a table of more than {MAX_TABLE_CELLS:,} cells.")
        columns, states = self._indexed.columns, self.states[child]
        counted = _count_family(columns, child, as_row(parents))
        counts = columns.counts[: counted * states].reshape(counted, states)
        seen = counts[counts.any(axis=1)].astype(np.int64)
        return seen if self._count_unit == 1 else seen * self._count_unit

    def configurations(self, parents: tuple[int, ...]) -> int:
        """How many configurations the parents have, whether or not they occur."""
        return math.prod(self.states[parent] for parent in parents)

    def fixed_point_score(self, node: int, parents: ParentSet) -> int:
        return self._checked_score(node, as_tuple(parents))

    def make_backend(self) -> Backend:
        row, cached = no_parents(), lru_cache(CACHED_FAMILIES)(self._checked_score)
        callbacks = (
            lambda node: cached(node, as_tuple(row)),
            lambda node: self._checked_bound(node, as_tuple(row)),
        )
        state = State(id(callbacks[0]), id(callbacks[1]), row, self._indexed.table.arity)
        kernels = _local_score, _score_extensions, _upper_bound, _fits
        return make_backend(state, _store, *kernels, owner=callbacks)

    def _ignoring(self, attribute: str, fact: str, declaration: str) -> InputError:
        return InputError(
            f"The score {type(self).__name__} reads `codes`, but {fact}, which it would ignore. "
            f"Let it use only `counts()`, or use `{attribute}` and set `{declaration} = True`."
        )

    def _checked_score(self, child: int, parents: tuple[int, ...]) -> int:
        configurations = self.configurations(parents)
        if configurations * self.states[child] > MAX_TABLE_CELLS:
            return IMPOSSIBLE
        value, most = self.local_score(child, parents), in_nats(-IMPOSSIBLE) / 2 / len(self.names)
        if not isinstance(value, float | int | np.floating | np.integer) or not abs(value) < most:
            raise InputError(
                f"{type(self).__name__} gave {value!r} as the score of {self.names[child]!r} given "
                f"{[self.names[each] for each in parents]}, and not a number within ±{most:,.0f}."
            )
        extra = self._extra_penalty * configurations * (self.states[child] - 1)
        return round((float(value) - extra) * UNIT)

    def _checked_bound(self, child: int, parents: tuple[int, ...]) -> int:
        bound = float(self.upper_bound(child, parents)) * UNIT
        return math.ceil(max(bound, IMPOSSIBLE)) if bound < -IMPOSSIBLE else -IMPOSSIBLE


class State(NamedTuple):
    score: int  # the address of a Python function of a node
    bound: int
    parents: ParentSet  # where those functions find the node's parents
    arity: Ints


_load = state_loader(State)


@intrinsic
def _call_python(_context: Any, function: Any, node: Any) -> Any:
    """Take the GIL and call `function(node)`. An exception ends every kernel on the stack."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        gil, argument = python.gil_ensure(), python.long_from_longlong(values[1])
        answer = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), [argument])
        python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        number = python.long_as_longlong(answer)
        python.decref(answer)
        python.gil_release(gil)
        return number

    return types.int64(types.int64, types.int64), emit


@kernel
def _count_family(columns: Columns, node: int, parents: ParentSet) -> int:
    """For Python to call."""
    return count_family(columns, node, parents)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@kernel
def _local_score(block: Ints, node: int, parents: ParentSet) -> int:
    state = _load(block)
    copy_set(parents, state.parents)
    return _call_python(state.score, node)


@kernel
def _score_extensions(
    block: Ints, node: int, parents: ParentSet, candidates: Flags, floor: int, scores: Ints
) -> int:
    state = _load(block)
    for other in range(len(scores)):
        scores[other] = IMPOSSIBLE
        if candidates[other] and not contains(parents, other):
            copy_set(parents, state.parents)
            add_parent(state.parents, other)
            if _call_python(state.bound, node) > floor:
                scores[other] = _call_python(state.score, node)
    return 0


@kernel
def _upper_bound(block: Ints, node: int, parents: ParentSet) -> int:
    state = _load(block)
    copy_set(parents, state.parents)
    return _call_python(state.bound, node)


@kernel
def _fits(block: Ints, node: int, parents: ParentSet) -> int:
    return table_fits(_load(block).arity, node, parents)
