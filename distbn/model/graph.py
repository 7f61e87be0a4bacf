"""What a network's arcs say, whatever its probabilities are."""

from distbn.errors import unknown
from distbn.graph.dag import Arc, Dag


class Graph:
    """Variables and the arcs between them. Every `Network` is one."""

    def __init__(self, dag: Dag) -> None:
        self._dag = dag

    @property
    def variables(self) -> list[str]:
        """Every variable's name, sorted, those without arcs too."""
        return list(self._dag.nodes)

    @property
    def arcs(self) -> list[Arc]:
        """(parent, child) pairs, sorted."""
        return list(self._dag.arcs)

    def parents(self, variable: str) -> list[str]:
        """The variables with an arc into this one, sorted."""
        if variable not in self._dag.parents:
            raise unknown("variable", variable, self._dag.nodes)
        return list(self._dag.parents[variable])
