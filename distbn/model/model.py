"""The arrays behind a `Network`, which the rest of distbn works on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.errors import unknown
from distbn.graph.dag import Dag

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

    def log_probabilities(self, name: str, codes: Mapping[str, NDArray[Any]]) -> Probabilities:
        """For each row of `codes`, the log probability of its state of `name` given its parents."""
        return np.log(self.tables[name][tuple(codes[each] for each in self.family(name))])

    def arity(self, name: str) -> int:
        return len(self.variables[name].states)
