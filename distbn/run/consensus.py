"""A result that stands for many graphs: an ensemble's members, or draws from the posterior."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_type_hints

from distbn.data.table import Variable
from distbn.em.measures import fit_and_score
from distbn.errors import listing
from distbn.files import write_csv
from distbn.history import HistoryRow
from distbn.model import graph_set
from distbn.model.network import Network, with_graphs
from distbn.record import ConsensusRecord, Strength
from distbn.run.fusion import FusionRules, explain_repairs
from distbn.run.job import check_network
from distbn.run.result import Result
from distbn.search.problem import Problem
from ensemble.fusion import Consensus

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.run import Additions

COLUMNS = ("from", "to", *Strength._fields[2:])
STRONG = 0.9
_BINS_HIDE = (
    "Bins hide part of a measurement, so two of its neighbours can get a strong but false arc. "
    "That may have happened around %s. Compare with --numeric gaussian."
)

_log = logging.getLogger("distbn")


class FittedConsensus(NamedTuple):
    network: Network
    score: float
    pairs: Sequence[Strength]
    graphs: bytes  # the content of their file


def fit_consensus(
    problem: Problem,
    rules: FusionRules,
    consensus: Consensus,
    graphs: graph_set.GraphSet,
    roughly: bool = False,
) -> FittedConsensus:
    """`roughly` is for a run that must stop."""
    explain_repairs(consensus, rules)
    check_network(problem, dag := rules.dag_of(consensus.arcs))
    network, score = fit_and_score(problem.data, dag, problem.score, roughly=roughly)
    pairs = [Strength.of(*rules.named(arc), *shares) for arc, *shares in consensus.strengths]
    if doubtful := _binned_in_triangles(problem.data.variables, pairs):
        _log.warning(_BINS_HIDE, listing(doubtful))
    return FittedConsensus(network, score, pairs, graph_set.format_graphs(graphs))


def _binned_in_triangles(variables: Sequence[Variable], pairs: Sequence[Strength]) -> list[str]:
    """Of strong arcs. Given a bin, the ends of a chain through it stay dependent."""
    joined = defaultdict[str, set[str]](set)
    for first, second, strength, *_ in pairs:
        if strength >= STRONG:
            joined[first].add(second)
            joined[second].add(first)
    binned = (variable.name for variable in variables if variable.bins)
    return [name for name in binned if any(joined[name] & joined[each] for each in joined[name])]


class ConsensusResult(Result):
    _record: ConsensusRecord
    _graphs_file = graph_set.FILE_NAME

    def __init__(
        self, fitted: FittedConsensus, record: ConsensusRecord, history: Sequence[HistoryRow]
    ) -> None:
        by_arc = {pair[:2]: pair for pair in fitted.pairs}
        self._arcs = [by_arc[arc] for arc in fitted.network.arcs]
        strengths = {arc[:2]: arc.strength for arc in self._arcs}
        marks = {arc[:2]: arc.mark for arc in self._arcs}
        super().__init__(fitted.network, record, history, strengths, marks)
        self.threshold = record["threshold"]
        self._pairs, self._graphs = fitted.pairs, fitted.graphs
        saved = graph_set.SavedGraphs(fitted.graphs, self._graphs_file != graph_set.FILE_NAME)
        self.network = with_graphs(self.network, saved)

    @property
    def strengths(self) -> "pd.DataFrame":
        """A row for each pair that some graph joins, strongest first, as in strengths.csv."""
        return frame_of(self._pairs, Strength)

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        write_csv(folder / "arcs.csv", COLUMNS, self._arcs)
        write_csv(folder / "strengths.csv", COLUMNS, self._pairs)
        (folder / self._graphs_file).write_bytes(self._graphs)

    def _additions(self) -> "Additions":
        return super()._additions()._replace(pairs=self._pairs)


def frame_of(rows: Sequence[tuple[object, ...]], row_type: type) -> "pd.DataFrame":
    """Of named tuples that begin with two variables. Its columns have types even without rows."""
    import pandas as pd

    types = {"from": str, "to": str} | dict(list(get_type_hints(row_type).items())[2:])
    return pd.DataFrame(rows, columns=list(types)).astype(types)
