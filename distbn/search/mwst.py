"""`mwst` (Chow and Liu 1968): the spanning tree of most mutual information, from a random root."""

import numpy as np
from pydantic import PositiveInt

from distbn.graph.parent_sets import NONE, ParentSets, linearise
from distbn.jit import Flags, IntMatrix
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.independence import independence_test
from distbn.search.arborescence import best_parents
from distbn.search.base import Search, Settings
from distbn.search.rng import permutation
from distbn.search.salvage import gaining_families


class MwstSettings(Settings):
    generations: PositiveInt = 1


class Mwst(Search[MwstSettings]):
    """Knowledge can split the tree into a forest, or add arcs to it."""

    settings_type = MwstSettings

    def run_generation(self, halt: Flags) -> None:
        weights = self._weights(halt)
        graph = self._prim(weights) if self.problem.symmetric else self._edmonds(weights)
        tree = self.problem.recall(graph)  # the tests have counted its families
        if self.budget.exhausted:  # most nodes may then hang on the few that were tested
            tree = gaining_families(self.problem, tree)
        # The first tree is the answer, even if no arcs at all would score better.
        if self.generation == 0 and not self.has_gained:
            self.best.graph[:], self.best.scores[:] = tree
            self.problem.note_gain(tree.total)
        self.record(tree)

    def _prim(self, weights: IntMatrix) -> ParentSets:
        rules, nodes = self.problem.rules, self.problem.size
        graph = rules.required.copy()
        # A root should be able to point at many nodes, which matters under tiers.
        roots = permutation(self.rng, nodes)
        roots = roots[np.argsort(-rules.optional.sum(axis=0)[roots], kind="stable")]
        waiting = (rules.required != NONE).sum(axis=1)  # required parents not yet in the tree
        outside, link, parent = np.ones(nodes, bool), np.full(nodes, IMPOSSIBLE), roots.copy()
        for _ in range(nodes):
            ready = roots[outside[roots] & (waiting[roots] == 0)]
            node = ready[link[ready].argmax()]
            if link[node] != IMPOSSIBLE and graph[node, 0] == NONE:
                graph[node, 0] = parent[node]
            outside[node] = False
            tied = (rules.required == node).any(axis=1)
            waiting -= tied
            parent[weights[:, node] > link] = node
            link = np.where(tied, -IMPOSSIBLE, np.maximum(link, weights[:, node]))
        return graph

    def _edmonds(self, weights: IntMatrix) -> ParentSets:
        """Where an arc and its reverse differ in weight, the root cannot be left to chance."""
        graph, nodes = self.problem.rules.required.copy(), np.arange(self.problem.size)
        nats, tied = np.where(weights == IMPOSSIBLE, -np.inf, weights / UNIT), graph[:, 0] != NONE
        nats[tied] = -np.inf
        nats[tied, graph[tied, 0]] = 0
        parents = best_parents(nats)
        for node in nodes[~tied]:
            graph[node, 0] = parents[node]
            if not linearise(graph, nodes, nodes.copy()):  # a cycle through a second required arc
                graph[node, 0] = NONE
        return graph

    def _weights(self, halt: Flags) -> IntMatrix:
        """Mutual information times the sample size, plus the prior, at [child, parent]."""
        problem, test = self.problem, independence_test(self.problem.indexed, self.budget)
        weights = np.full((problem.size, problem.size), IMPOSSIBLE)
        for node in range(problem.size if problem.max_parents else 0):
            if not halt[0]:
                weights[node] = test.gains(node, problem.rules.optional[node])
                problem.add_prior(node, weights[node])
        if self.budget.exhausted and problem.symmetric:  # a pair that was tested one way is known
            untested = (weights == IMPOSSIBLE) & problem.rules.optional
            weights[untested] = weights.T[untested]
        return weights
