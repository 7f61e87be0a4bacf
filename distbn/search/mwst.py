"""`mwst` (Chow and Liu 1968): the spanning tree of most mutual information, from a random root."""

import numpy as np
from pydantic import PositiveInt

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags, IntMatrix
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.independence import GSquare
from distbn.search.base import Search, Settings
from distbn.search.rng import permutation


class MwstSettings(Settings):
    generations: PositiveInt = 1


class Mwst(Search[MwstSettings]):
    """Prim's algorithm. Knowledge can split the tree into a forest, or add arcs to it."""

    settings_type = MwstSettings

    def run_generation(self, halt: Flags) -> None:
        rules, nodes = self.problem.rules, self.problem.size
        weights, graph = self._weights(halt), rules.required.copy()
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
        tree = self.problem.candidate(graph)
        # The first tree is the answer, even if no arcs at all would score better.
        if self.generation == 0 and not (self.best.graph != rules.required).any():
            self.best.graph[:], self.best.scores[:] = tree
        self.record(tree)

    def _weights(self, halt: Flags) -> IntMatrix:
        """Mutual information times the rows, at [child, parent]."""
        problem, test = self.problem, GSquare(self.problem.indexed)
        weights = np.full((problem.size, problem.size), IMPOSSIBLE)
        for node in range(problem.size if problem.max_parents else 0):
            if not halt[0]:
                weights[node] = test.gains(node, problem.rules.optional[node])
                problem.scorer.evaluations[0] += problem.size
        return weights
