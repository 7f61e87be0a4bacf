"""The arrays behind a `Network`, which the rest of distbn works on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Dag
from distbn.limits import MAX_TABLE_CELLS

Probabilities = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Model:
    """`tables[name]` has an axis for each of `dag.parents[name]`, then one for `name` itself."""

    variables: Mapping[str, Variable]
    dag: Dag
    tables: Mapping[str, Probabilities]

    def variable(self, name: str) -> Variable:
        """Look up a name that a user gave."""
        if name not in self.variables:
            raise unknown("variable", name, self.dag.nodes)
        return self.variables[name]

    def family(self, name: str) -> tuple[str, ...]:
        """The variables along the axes of `tables[name]`."""
        return (*self.dag.parents[name], name)

    def arity(self, name: str) -> int:
        return len(self.variables[name].states)


def table_shape(family: Sequence[Variable]) -> tuple[int, ...]:
    """The shape of the table of the last variable given the others, if it is within the limit."""
    *parents, child = family
    shape = tuple(len(variable.states) for variable in family)
    if (cells := math.prod(shape)) > MAX_TABLE_CELLS:
        raise InputError(
            f"The table of {child.name!r} given {listing(parent.name for parent in parents)} "
            f"would hold {cells:,} probabilities; the limit is {MAX_TABLE_CELLS:,}. "
            "Give it fewer parents, or merge states."
        )
    return shape
