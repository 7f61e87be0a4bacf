"""A Bayesian network: a graph, and a probability table for each variable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from distbn.graph.dag import Arc
from distbn.model.model import Model

if TYPE_CHECKING:
    import pandas as pd


class Network:
    """A discrete Bayesian network. Get one from `distbn.learn` or `distbn.load`."""

    # Methods import their work when called, so that a command loads only the libraries it uses.

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def variables(self) -> list[str]:
        """Every variable's name, sorted, those without arcs too."""
        return list(self._model.dag.nodes)

    @property
    def arcs(self) -> list[Arc]:
        """(parent, child) pairs, sorted."""
        return list(self._model.dag.arcs)

    def states(self, variable: str) -> list[str]:
        """The labels of a variable's states."""
        return list(self._model.variable(variable).states)

    def parents(self, variable: str) -> list[str]:
        """The variables with an arc into this one, sorted."""
        return list(self._model.dag.parents[self._model.variable(variable).name])

    def probabilities(self, variable: str) -> pd.DataFrame:
        """A variable's table: a row for each configuration of its parents, a column a state."""
        import pandas as pd

        states = pd.Index(self.states(variable), name=variable)
        rows = self._model.tables[variable].reshape(-1, len(states))
        parents = self.parents(variable)
        return pd.DataFrame(rows, self._configurations(parents), states, copy=True)

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Random rows, in categorical columns. A variable's missing state is drawn as NaN."""
        from distbn.model.sampling import sample_frame

        return sample_frame(self._model, rows, seed)

    def __repr__(self) -> str:
        return f"<Network of {len(self.variables):,} variables and {len(self.arcs):,} arcs>"

    def _configurations(self, variables: list[str]) -> pd.Index | None:
        import pandas as pd

        if not variables:
            return None
        index = pd.MultiIndex.from_product(map(self.states, variables), names=variables)
        return index if len(variables) > 1 else index.get_level_values(0)


def model_of(network: Network) -> Model:
    """The graph, variables and arrays of a network, for use inside distbn."""
    return network._model
