"""`check`: how well a graph agrees with a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from distbn.analysis.check_options import CheckOptions
from distbn.analysis.independence import implied_independences
from distbn.data.sources import Data
from distbn.em.measures import fit_and_measure
from distbn.model.graph_sources import GraphSource, read_graph
from distbn.run.given import table_to_measure
from distbn.scoring.graphs import require_variables


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    """What `check` returns. docs/graphs.md describes the tests.

    Attributes:
        score: The graph's score on the table.
        arcs: A DataFrame of `from`, `to` and `gain`, which is what the score would lose without
            the arc. The strongest is first.
        tests: A DataFrame with a row for each independence that was tested, the worst first:
            `first`, `second`, `given`, `rows`, `statistic`, `df`, `p_value` and `p_adjusted`.
        untested: How many others could not be tested, since the parents' states fix one of the two.
        settings: The `score`, `ess` and `level`.
    """

    score: float
    arcs: pd.DataFrame
    tests: pd.DataFrame
    untested: int
    settings: dict[str, Any]

    @property
    def rejected(self) -> pd.DataFrame:
        """The rows of `tests` whose adjusted p-value is at most the level."""
        return self.tests[self.tests["p_adjusted"] <= self.settings["level"]]

    def __repr__(self) -> str:
        rejected = f"{len(self.rejected):,} of {len(self.tests):,} independences rejected"
        return f"<Check with {self.settings['score']} {self.score:,.1f}: {rejected}>"


def check_graph(graph: GraphSource, data: Data, keywords: Mapping[str, Any]) -> Check:
    options = CheckOptions.check(keywords)
    score = options.find_score()
    score.check()
    table, dag = table_to_measure(read_graph(graph), data, options)
    require_variables(table, dag)
    tests, pairs = implied_independences(table, dag), len(dag.nodes) * (len(dag.nodes) - 1) // 2
    _, value, losses = fit_and_measure(table, dag, score)
    strongest_first = sorted(dag.arcs, key=lambda arc: -losses[arc])
    arcs = [(*arc, losses[arc]) for arc in strongest_first]
    return Check(
        score=value,
        arcs=pd.DataFrame(arcs, columns=["from", "to", "gain"]),
        tests=tests,
        untested=pairs - len(arcs) - len(tests),
        settings={"score": score.suited_to(table).name, "ess": options.ess, "level": options.level},
    )
