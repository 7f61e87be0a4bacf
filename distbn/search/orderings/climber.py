"""Local search over orderings, on some parent-set lists, which it grows as it goes."""

import numpy as np

from distbn.graph.parent_sets import linearise
from distbn.jit import Flags, Floats, Ints
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.search.curve import in_parts
from distbn.search.orderings.exploration import offer_distant_sets
from distbn.search.orderings.extensions import Extensions, make_extensions
from distbn.search.orderings.growth import grow_lists
from distbn.search.orderings.lists import ParentLists, offer_graph
from distbn.search.orderings.moves import move_nodes
from distbn.search.orderings.ordering import Ordering, arrange, make_ordering, network_of
from distbn.search.orderings.variation import cross, mutate
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, permutation

PASSES_PER_GROWTH = 5
COOLING = 100
"""The first temperature over the last."""
NODES_PER_DISTANT_SET = 6

_ONE_COLD_PASS = np.zeros(1)


class Climber:
    """Hill climbing and simulated annealing over orderings of the nodes."""

    def __init__(self, problem: Problem, lists: ParentLists, rng: Rng) -> None:
        self.problem, self.lists, self.rng = problem, lists, rng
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

    def fit_parents(self, preferred: Ints, nodes: Ints, halt: Flags) -> Candidate:
        """Improve the parents of `nodes` a step at a time, in an ordering that stays as it is."""
        self._arrange(preferred)
        while len(nodes):
            before = self._ordering.scores[nodes]
            self._grow(nodes, halt)
            nodes = nodes[self._ordering.scores[nodes] > before]
        return network_of(self._ordering, self.lists)

    def climb(self, preferred: Ints, halt: Flags) -> Candidate:
        self._arrange(preferred)
        return self._climb(np.arange(self.problem.size), self._ordering.scores.copy(), halt)

    def anneal(
        self, start: Candidate, nodes: Ints, hottest: float, passes: int, halt: Flags
    ) -> Candidate:
        """Move only `nodes`, in ever colder passes, and then climb."""
        self._offer_distant_sets(start, nodes, halt)
        arrange(self._ordering, self.lists, self.order_of(start))
        before, nodes = self._ordering.scores.copy(), nodes.copy()
        temperatures = np.maximum(hottest / COOLING ** (np.arange(passes) / max(passes, 1)), UNIT)
        for first in range(0, passes, PASSES_PER_GROWTH):
            if halt[0]:
                break
            if first:
                self._grow(nodes, halt)
            self._move(nodes, temperatures[first : first + PASSES_PER_GROWTH])
        return self._climb(nodes, before, halt)

    def vary(self, parent: Candidate, mate: Candidate | None, halt: Flags) -> Candidate:
        """Climb from the parent's ordering, crossed with the mate's or else mutated."""
        order, count = self.order_of(parent), 1 + self.problem.size // NODES_PER_DISTANT_SET
        self._offer_distant_sets(parent, self.random_order()[:count], halt)
        if mate is None:
            return self.climb(mutate(order, self.rng), halt)
        return self.climb(cross(order, self.order_of(mate, order), self.rng), halt)

    def _arrange(self, preferred: Ints) -> None:
        order = np.arange(self.problem.size)
        linearise(self.problem.rules.required, preferred, order)
        arrange(self._ordering, self.lists, order)

    def _climb(self, nodes: Ints, earlier: Ints, halt: Flags) -> Candidate:
        """Grow the lists and move nodes, in turns, until neither helps.

        It starts with `nodes`, and takes in every node whose score has changed from `earlier`.
        """
        scores, total = self._ordering.scores, IMPOSSIBLE
        changed = scores != earlier
        changed[nodes] = True
        moving = changed.copy()
        while scores.sum() > total and not self.problem.budget.out_of_time(halt):
            total, earlier = scores.sum(), scores.copy()
            self._grow(np.flatnonzero(changed), halt)
            self._move(np.flatnonzero(moving), _ONE_COLD_PASS)
            self.problem.note_scores(scores)
            changed = scores != earlier
            moving |= changed
        return network_of(self._ordering, self.lists)

    def _move(self, nodes: Ints, temperatures: Floats) -> None:
        move_nodes(self._ordering, self.lists, nodes, temperatures, self.rng)

    def _grow(self, nodes: Ints, halt: Flags) -> None:
        tools = self._extensions, self.problem.scorer, self.problem.rules
        for part in in_parts(nodes):
            grow_lists(self._ordering, self.lists, *tools, part, halt)
            self.problem.note_scores(self._ordering.scores)

    def _offer_distant_sets(self, start: Candidate, nodes: Ints, halt: Flags) -> None:
        tools = self._extensions, self.problem.scorer, self.problem.rules
        offer_distant_sets(self.lists, *tools, start.graph, nodes, self.rng, halt)
