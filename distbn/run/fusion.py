"""A problem's knowledge and limits, as the fusion sees them. Nodes are numbered in name order."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from distbn.errors import InputError, listing
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.model.arcs import fixed_arcs
from distbn.scoring.soundness import check_family
from distbn.search.problem import Problem
from ensemble.fusion import Consensus
from ensemble.graphs import Arc, Graph, reverse

_log = logging.getLogger("distbn")


class FusionRules:
    def __init__(self, problem: Problem, max_parents: int) -> None:
        self._problem, self._max_parents = problem, max_parents
        self.names = problem.data.names
        self._node = {name: node for node, name in enumerate(self.names)}
        self._allowed = problem.allowed(self.names)
        self._targets = problem.data.intervention_targets()
        self.required = self.numbered(problem.knowledge.required)

    @cached_property
    def rank(self) -> Sequence[int]:
        """Random: names such as x1, x2... often follow the causal order, and would leak it."""
        return np.random.default_rng(self._problem.seed).permutation(len(self.names)).tolist()

    def allows(self, arc: Arc) -> bool:
        return bool(self._allowed[reverse(arc)])

    def fits(self, child: int, parents: Collection[int]) -> bool:
        try:
            check_family([self._problem.data.variables[node] for node in (*parents, child)])
        except InputError:
            return False
        return len(parents) <= self._max_parents

    def classify(self, arcs: Sequence[Arc]) -> Graph:
        """Equivalent DAGs do not count if the knowledge or the experiments tell against them."""
        dag = self.dag_of(arcs)
        reversible = self.numbered(reversible_arcs(dag, self.fixed(dag)))
        return Graph(sorted(set(arcs) - set(reversible)), reversible)

    def fixed(self, dag: Dag) -> set[tuple[str, str]]:
        return fixed_arcs(dag, self._problem.knowledge, self._targets)

    def named(self, arc: Arc) -> tuple[str, str]:
        return self.names[arc[0]], self.names[arc[1]]

    def number(self, arc: tuple[str, str]) -> Arc:
        return self._node[arc[0]], self._node[arc[1]]

    def numbered(self, arcs: Iterable[tuple[str, str]]) -> list[Arc]:
        return sorted(set(map(self.number, arcs)))

    def dag_of(self, arcs: Iterable[Arc]) -> Dag:
        return Dag(self.names, map(self.named, arcs))


def explain_repairs(consensus: Consensus, rules: FusionRules) -> None:
    def arrows(arcs: Sequence[Arc]) -> str:
        return listing(" -> ".join(rules.named(arc)) for arc in arcs)

    reason = "to avoid a cycle or too many parents"
    if consensus.turned:
        _log.warning("Turned against the vote, %s: %s.", reason, arrows(consensus.turned))
    if consensus.dropped:
        _log.warning("Above the threshold but left out, %s: %s.", reason, arrows(consensus.dropped))
    if not consensus.arcs and not consensus.dropped:
        _log.warning(
            "The network has no arcs: none is above the threshold, %g.", consensus.threshold
        )
