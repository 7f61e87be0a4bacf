"""One island's local search: its parent-set lists, and the steps that use them."""

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, add_parent, linearise, size_of
from distbn.jit import Flags, Ints
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.scorer import local_score
from distbn.search.orderings import exploration
from distbn.search.orderings.extensions import Extensions, best_extensions, make_extensions
from distbn.search.orderings.growth import grow_lists
from distbn.search.orderings.lists import make_lists, offer, offer_graph
from distbn.search.orderings.moves import move_nodes
from distbn.search.orderings.ordering import Ordering, arrange, make_ordering, total_score
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, below, permutation, uniform

NODES_PER_TRIAL = 24
PASSES_PER_GROWTH = 3
LEAST_TEMPERATURE, MOST_TEMPERATURE = 0.03, 0.5
"""The first temperature, as a share of what the average node gains from its parents."""


class Climber:
    """Hill climbing and simulated annealing over orderings of the nodes."""

    def __init__(self, problem: Problem, rng: Rng) -> None:
        self.problem, self.rng = problem, rng
        start = problem.candidate(problem.rules.required)
        self.lists, self._base_score = make_lists(start), start.total
        self._ordering: Ordering = problem.workspace(make_ordering)
        self._extensions: Extensions = problem.workspace(make_extensions)

    def order_of(self, candidate: Candidate, preferred: Ints | None = None) -> Ints:
        """An ordering for `candidate`, near `preferred` or random. Its sets join the lists."""
        offer_graph(self.lists, candidate)
        order = np.arange(self.problem.size)
        linearise(candidate.graph, self.random_order() if preferred is None else preferred, order)
        return order

    def random_order(self) -> Ints:
        return permutation(self.rng, self.problem.size)

    def climb(self, preferred: Ints, halt: Flags) -> Candidate:
        """Grow the lists and move nodes, in turns, until neither helps."""
        problem, ordering, lists = self.problem, self._ordering, self.lists
        order = np.arange(problem.size)
        linearise(problem.rules.required, preferred, order)
        arrange(ordering, order)
        before, after = IMPOSSIBLE, total_score(ordering, lists)
        while after > before and not halt[0]:
            self._grow(halt)
            move_nodes(ordering, lists, self.random_order(), 0.0, self.rng)
            before, after = after, total_score(ordering, lists)
        return Candidate(ordering.graph, ordering.scores).copy()

    def anneal(self, candidate: Candidate, passes: int, halt: Flags) -> Candidate:
        """Anneal a network's ordering, down to one nat in `passes`, then a climb."""
        share = LEAST_TEMPERATURE * (MOST_TEMPERATURE / LEAST_TEMPERATURE) ** uniform(self.rng)
        hottest = max(share * (candidate.total - self._base_score) / self.problem.size, UNIT)
        arrange(self._ordering, self.order_of(candidate))
        for number, temperature in enumerate(np.geomspace(hottest, UNIT, passes)):
            if halt[0]:
                break
            move_nodes(self._ordering, self.lists, self.random_order(), temperature, self.rng)
            if number % PASSES_PER_GROWTH == 0:
                self._grow(halt)
        return self.climb(self._ordering.order, halt)

    def offer_small_sets(self, halt: Flags) -> None:
        """Score all small parent sets, if there are few enough."""
        problem, depth = self.problem, exploration.enumeration_depth(self.problem.size)
        for node in range(problem.size if depth > 1 else 0):
            exploration.offer_small_sets(
                self.lists, problem.scorer, problem.rules, node, depth, halt
            )

    def offer_distant_sets(self, candidate: Candidate, halt: Flags) -> None:
        """For a few nodes, look for parent sets that lie more than one step from theirs."""
        scorer, rules, graph = self.problem.scorer, self.problem.rules, candidate.graph
        for _ in range(1 + len(graph) // NODES_PER_TRIAL):
            if halt[0]:
                return
            node = below(self.rng, len(graph))
            parent = graph[node, below(self.rng, size_of(graph[node]))]
            if parent != NONE:
                exploration.offer_reversal(self.lists, scorer, rules, graph, parent, node)
            self._try_random_step(node, graph[node].copy())

    def _try_random_step(self, node: int, parents: ParentSet) -> None:
        """Take a random step from `parents`, and then the best next one."""
        problem, extensions = self.problem, self._extensions
        exploration.perturb(parents, self.lists, problem.rules, node, self.rng)
        fits = local_score(problem.scorer, node, parents) != IMPOSSIBLE
        if not fits or size_of(parents) == problem.rules.max_parents:
            return
        slot = best_extensions(extensions, problem.scorer, problem.rules, node, parents)
        if extensions.added[slot, 0] != NONE:
            add_parent(parents, extensions.added[slot, 0])
            offer(self.lists, node, parents, extensions.scores[slot, 0])

    def _grow(self, halt: Flags) -> None:
        scorer, rules = self.problem.scorer, self.problem.rules
        grow_lists(self._ordering, self.lists, self._extensions, scorer, rules, halt)
