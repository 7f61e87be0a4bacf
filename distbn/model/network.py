"""A Bayesian network: a graph, and a probability table for each variable."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from distbn.model.drawing import inline_svg
from distbn.model.graph import Graph
from distbn.model.model import Model

if TYPE_CHECKING:
    import pandas as pd
    from pgmpy.models import DiscreteBayesianNetwork

    from distbn.data.sources import Data
    from distbn.model.arcs import Arcs
    from distbn.model.graph_set import GraphSource


class Network(Graph):
    """A discrete Bayesian network. Get one from `distbn.learn` or `distbn.load`."""

    # Methods import their work when called, so that a command loads only the libraries it uses.

    def __init__(
        self, model: Model, arcs: Arcs | None = None, graphs: GraphSource | None = None
    ) -> None:
        super().__init__(model.dag)
        self._model, self._arcs, self._graphs = model, arcs, graphs
        # Pictures show what the run that learned the network knows of its arcs.
        self._widths, self._fixed = (arcs.widths(), arcs.fixed) if arcs else ({}, set(model.fixed))

    def states(self, variable: str) -> list[str]:
        """The labels of a variable's states."""
        return list(self._model.variable(variable).states)

    def probabilities(self, variable: str) -> pd.DataFrame:
        """A variable's table: a row for each configuration of its parents, a column a state."""
        from distbn.model.answers import table_frame

        return table_frame(self._model, variable)

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Random rows, in categorical columns. A variable's missing state is drawn as NaN."""
        from distbn.model.sampling import sample_frame

        return sample_frame(self._model, rows, seed)

    def query(
        self,
        variables: str | Sequence[str],
        given: Mapping[str, object] | None = None,
        *,
        joint: bool = False,
    ) -> pd.Series:
        """Exact probabilities, given labels or numbers for some other variables.

        For one name, the index is its states. For a list it is (variable, state), or with
        `joint` the combinations of their states.
        """
        from distbn.model.answers import query

        return query(self._model, variables, {} if given is None else given, joint)

    def predict(self, data: Data, target: str, **options: Any) -> pd.DataFrame:
        """For each row of a file, DataFrame or Arrow table, the likeliest state of `target` in
        the column `prediction`, then each state's probability. `options` say how to read a file.
        """
        from distbn.model.predictions import predict

        return predict(self._model, data, target, options)

    def to_pgmpy(self) -> DiscreteBayesianNetwork:
        """The same network as a pgmpy model, with its names, labels and isolated nodes."""
        from distbn.model.bridge import to_pgmpy

        return to_pgmpy(self._model)

    def export(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a .bif, .xmlbif, .xdsl, .json, .dot, .svg, .png or .txt (model string) file."""
        from distbn.model.export import export

        export(self._model, Path(path).expanduser(), overwrite, self._widths, self._fixed)

    def __repr__(self) -> str:
        return f"<Network of {len(self.variables):,} variables and {len(self.arcs):,} arcs>"

    def _repr_svg_(self) -> str:
        """How a notebook shows the network."""
        return inline_svg(self._model.dag, self._widths, self._fixed)


def model_of(network: Network) -> Model:
    """The graph, variables and arrays of a network, for use inside distbn."""
    return network._model
