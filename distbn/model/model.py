"""The arrays behind a `Network`, which the rest of distbn works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from distbn.data.lookup import find_name
from distbn.data.table import Variable
from distbn.graph.dag import Arc, Dag
from distbn.model.local import LocalDistribution, Regression
from distbn.model.local.parents import Columns, Parents
from distbn.model.local.table import ProbabilityTable
from distbn.model.prior import DEFAULT_PRIOR, Prior

Probabilities = NDArray[np.float64]

FEW_ROWS = 10
"""A line of a table that rests on fewer is pointed out."""


@dataclass(frozen=True, eq=False)
class Model:
    """`tables[name]` has an axis for each of `dag.parents[name]`, then one for `name` itself.

    A variable with a measurement in its family is in `regressions`, and not in `tables` or `rows`.
    """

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
    regressions: Mapping[str, Regression] = field(default_factory=dict)

    def variable(self, name: object) -> Variable:
        """Look up a name that a user gave."""
        return self.variables[find_name(name, self.variables)]

    def family(self, name: str) -> tuple[str, ...]:
        """The variables along the axes of `tables[name]`."""
        return (*self.dag.parents[name], name)

    def local(self, name: str) -> LocalDistribution:
        if name in self.regressions:
            return self.regressions[name]
        parents = Parents.of([self.variables[each] for each in self.dag.parents[name]])
        return ProbabilityTable(name, parents, self.tables[name])

    def log_probabilities(self, name: str, columns: Columns) -> Probabilities:
        """For each row, the log probability or density of its value of `name` given its parents."""
        return self.local(name).log_densities(columns)

    def counts(self, name: str) -> NDArray[np.float64]:
        """The counts that gave a table. After EM, its observed rows in the table's proportions."""
        assert self.rows is not None
        table = self.tables[name]
        added = self.prior.per_cell(table.size)
        return (table * (self.rows[name][..., None] + added * table.shape[-1]) - added).clip(0)

    def arity(self, name: str) -> int:
        return len(self.variables[name].states)
