"""From graphs that were drawn from the posterior to their strengths, relations and consensus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from distbn.data.table import Table
from distbn.files import write_csv
from distbn.graph.dag import Arc, Dag
from distbn.graph.frequencies import Frequencies, count_relatives
from distbn.history import HistoryRow
from distbn.jit import FlagMatrix, IntMatrix, Ints
from distbn.model.fit_set import fit_graph_set
from distbn.model.graph_set import POSTERIOR_FILE_NAME
from distbn.model.network import model_of
from distbn.record import ConsensusRecord, Relation
from distbn.run.consensus import (
    ConsensusResult,
    FittedConsensus,
    fit_consensus,
    frame_of,
)
from distbn.run.fusion import FusionRules
from distbn.search.problem import Problem
from ensemble.fusion import Threshold, decide
from ensemble.tally import Tally

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.page import Section

MOST_STORED_GRAPHS = 500
"""A question takes one inference for each. More would hardly change its answer."""
LEAST_LISTED = 0.01
"""Nearly every variable is an ancestor of every other in some graph."""

Graphs = NDArray[np.int16]
"""At [graph, node], a row of parents. Nodes are the columns of `Problem.table`."""


class Average(NamedTuple):
    fitted: FittedConsensus
    threshold: float
    relations: Sequence[Relation]

    @property
    def score(self) -> float:
        return self.fitted.score

    @property
    def dag(self) -> Dag:
        return model_of(self.fitted.network).dag


class AveragedResult(ConsensusResult):
    _graphs_file = POSTERIOR_FILE_NAME

    def __init__(
        self, average: Average, record: ConsensusRecord, history: Sequence[HistoryRow]
    ) -> None:
        super().__init__(average.fitted, record, history)
        self._relations = average.relations

    @property
    def relations(self) -> "pd.DataFrame":
        """The probabilities that `from` is a `parent` of `to`, an `ancestor` of it, or in its
        `markov_blanket`, and that their class has a `directed_path`, as in relations.csv."""
        return frame_of(self._relations, Relation)

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        write_csv(folder / "relations.csv", ("from", "to", *Relation._fields[2:]), self._relations)

    def _sections(self) -> "list[Section]":
        from distbn.report.inputs import labels_of
        from distbn.report.relations import relations_section

        labels = labels_of(model_of(self.network).variables.values())
        return [relations_section(self._relations, labels)]


def average_sample(
    problem: Problem,
    graphs: Graphs,
    weights: ArrayLike | None = None,
    threshold: Threshold = 0.5,
    filled: Table | None = None,
    roughly: bool = False,
) -> Average:
    """`weights` are whole numbers. `filled` is the table with draws in its blanks, if it has any.

    `roughly` is for a run that must stop.
    """
    votes = np.ones(len(graphs), np.int64) if weights is None else np.asarray(weights, np.int64)
    graphs, total = np.ascontiguousarray(graphs, np.int16), int(votes.sum())
    rules, names = FusionRules(problem, problem.max_parents), problem.table.names
    fixed = _fixed_arcs(graphs, names, rules)
    found = count_relatives(graphs, votes, _as_matrix(fixed, names))
    compelled, reversible = (_votes(each, names, rules) for each in found[:2])
    consensus = decide(Tally(True, compelled, reversible, total), "class", threshold, rules)
    stored = fit_graph_set(
        problem.data,
        problem.data if filled is None else filled,
        _thinned(problem, graphs, votes),
        lambda dag: fixed.intersection(dag.arcs),
    )
    fitted = fit_consensus(problem, rules, consensus, stored, roughly)
    return Average(fitted, consensus.threshold, _relations(found, total, names))


def _fixed_arcs(graphs: Graphs, names: Sequence[str], rules: FusionRules) -> set[Arc]:
    """Of the arcs of any graph. Whether one is fixed does not depend on the others."""
    seen = np.zeros((len(names), len(names) + 1), bool)  # the padding goes to the last column
    seen[np.arange(len(names))[:, None], graphs] = True
    acyclic_halves = np.tril(seen[:, :-1]), np.triu(seen[:, :-1])
    dags = (Dag(rules.names, _arcs_of(half, names)) for half in acyclic_halves)
    return {arc for dag in dags for arc in rules.fixed(dag)}


def _arcs_of(matrix: FlagMatrix | IntMatrix, names: Sequence[str]) -> list[Arc]:
    return [(names[parent], names[child]) for child, parent in np.argwhere(matrix).tolist()]


def _as_matrix(arcs: set[Arc], names: Sequence[str]) -> FlagMatrix:
    node = {name: place for place, name in enumerate(names)}
    matrix = np.zeros((len(names), len(names)), bool)
    for parent, child in arcs:
        matrix[node[child], node[parent]] = True
    return matrix


def _votes(counts: IntMatrix, names: Sequence[str], rules: FusionRules) -> Counter[tuple[int, int]]:
    arcs = map(rules.number, _arcs_of(counts, names))
    return Counter(dict(zip(arcs, counts[counts > 0].tolist(), strict=True)))


def _thinned(problem: Problem, graphs: Graphs, votes: Ints) -> Iterator[tuple[Dag, float]]:
    """Evenly spaced by weight, and then shuffled, since the last ones may not be stored."""
    if len(graphs) > MOST_STORED_GRAPHS:
        places = (np.arange(MOST_STORED_GRAPHS) + 0.5) / MOST_STORED_GRAPHS * votes.sum()
        votes = np.bincount(np.searchsorted(votes.cumsum(), places, side="right"))
    for number in np.random.default_rng(problem.seed).permutation(np.flatnonzero(votes)):
        yield problem.dag_of(graphs[number]), float(votes[number])


def _relations(found: Frequencies, total: int, names: Sequence[str]) -> list[Relation]:
    parent = found.compelled + found.reversible
    counts = np.stack([parent, found.ancestor, found.blanket, found.directed_path], axis=-1)
    listed = counts.max(axis=-1) >= LEAST_LISTED * total
    shares = (counts[listed] / total).tolist()
    rows = zip(_arcs_of(listed, names), shares, strict=True)
    return sorted(Relation(*pair, *each) for pair, each in rows)
