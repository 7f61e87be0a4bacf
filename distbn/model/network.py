"""A Bayesian network: a graph, and a probability table for each variable."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.graph.dag import Arc, Dag


class Network:
    """A discrete Bayesian network. Get one from `distbn.learn` or `distbn.load`."""

    def __init__(
        self, variables: Iterable[Variable], dag: Dag, tables: Mapping[str, NDArray[np.float64]]
    ) -> None:
        self._variables = {variable.name: variable for variable in variables}
        self._dag = dag
        self._tables = dict(tables)

    @property
    def variables(self) -> list[str]:
        """Every variable's name, those without arcs too."""
        return list(self._dag.nodes)

    @property
    def arcs(self) -> list[Arc]:
        """(parent, child) pairs, sorted."""
        return list(self._dag.arcs)
