"""The arrays behind a `Network`, which the rest of distbn works on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.lookup import find_name
from distbn.data.table import Variable
from distbn.graph.dag import Arc, Dag
from distbn.model.prior import DEFAULT_PRIOR, Prior

Probabilities = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Model:
    """`tables[name]` has an axis for each of `dag.parents[name]`, then one for `name` itself."""

    variables: Mapping[str, Variable]
    dag: Dag
    tables: Mapping[str, Probabilities]
    rows: Mapping[str, NDArray[np.float64]] | None = None
    """If known, the observed rows behind each line of each table: an axis for each parent."""
    prior: Prior = DEFAULT_PRIOR
    """With which the tables were estimated from those rows."""
    causal: bool = True
    """Whether somebody chose the arcs' directions. A search picks any among equivalent graphs."""
    fixed: frozenset[Arc] = frozenset()
    """The arcs whose direction the knowledge or experiments settle."""

    def variable(self, name: object) -> Variable:
        """Look up a name that a user gave."""
        return self.variables[find_name(name, self.variables)]

    def family(self, name: str) -> tuple[str, ...]:
        """The variables along the axes of `tables[name]`."""
        return (*self.dag.parents[name], name)

    def log_probabilities(self, name: str, codes: Mapping[str, NDArray[Any]]) -> Probabilities:
        """For each row of `codes`, the log probability of its state of `name` given its parents."""
        return np.log(self.tables[name][tuple(codes[each] for each in self.family(name))])

    def counts(self, name: str) -> NDArray[np.float64]:
        """The counts that gave a table. After EM, its observed rows in the table's proportions."""
        assert self.rows is not None
        table = self.tables[name]
        added = self.prior.per_cell(table.size)
        return (table * (self.rows[name][..., None] + added * table.shape[-1]) - added).clip(0)

    def arity(self, name: str) -> int:
        return len(self.variables[name].states)
