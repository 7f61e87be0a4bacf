"""One island's local search: its parent-set lists, and the steps that use them."""

import numpy as np

from distbn.graph.parent_sets import NONE, add_parent, linearise, size_of
from distbn.jit import Flags, Ints
from distbn.scoring.formulas import IMPOSSIBLE
from distbn.scoring.scorer import local_score
from distbn.search.chance import Rng, below, permutation
from distbn.search.orderings.extensions import Extensions, best_extensions, make_extensions
from distbn.search.orderings.growth import grow_lists
from distbn.search.orderings.lists import make_lists, offer, offer_graph
from distbn.search.orderings.moves import Ordering, arrange, make_ordering, move_nodes, total_score
from distbn.search.orderings.scouting import stray, survey, survey_depth
from distbn.search.problem import Candidate, Problem

NODES_PER_PROBE = 24


class Climber:
    def __init__(self, problem: Problem, rng: Rng) -> None:
        self.problem, self.rng = problem, rng
        self.lists = make_lists(problem.candidate(problem.rules.required))
        self._ordering: Ordering = problem.workspace(make_ordering)
        self._extensions: Extensions = problem.workspace(make_extensions)

    def order_of(self, candidate: Candidate, wishes: Ints | None = None) -> Ints:
        """An ordering that `candidate` fits, like `wishes` or random. Its sets join the lists."""
        offer_graph(self.lists, candidate)
        order = np.arange(self.problem.size)
        linearise(candidate.graph, self.random_order() if wishes is None else wishes, order)
        return order

    def random_order(self) -> Ints:
        return permutation(self.rng, self.problem.size)

    def climb(self, wishes: Ints, halt: Flags) -> Candidate:
        """Grow the lists and move nodes, in turns, until neither helps."""
        problem, ordering, lists = self.problem, self._ordering, self.lists
        order = np.arange(problem.size)
        linearise(problem.rules.required, wishes, order)
        arrange(ordering, order)
        before, after = IMPOSSIBLE, total_score(ordering, lists)
        while after > before and not halt[0]:
            grow_lists(
                ordering,
                lists,
                self._extensions,
                problem.sweep,
                problem.scorer,
                problem.rules,
                halt,
            )
            move_nodes(ordering, lists, self.random_order(), self.rng)
            before, after = after, total_score(ordering, lists)
        return Candidate(ordering.graph, ordering.scores).copy()

    def survey(self, halt: Flags) -> None:
        """Score all small parent sets, if there are few enough."""
        problem, depth = self.problem, survey_depth(self.problem.size)
        for node in range(problem.size if depth > 1 else 0):
            survey(self.lists, problem.scorer, problem.rules, node, depth, halt)

    def probe(self, candidate: Candidate, halt: Flags) -> None:
        """For a few nodes, take a random step from their parents and then the best next one."""
        problem, extensions = self.problem, self._extensions
        for _ in range(1 + problem.size // NODES_PER_PROBE):
            node = below(self.rng, problem.size)
            parents = candidate.graph[node].copy()
            stray(parents, self.lists, problem.rules, node, self.rng)
            fits = local_score(problem.scorer, node, parents) != IMPOSSIBLE
            if halt[0] or not fits or size_of(parents) == problem.rules.max_parents:
                continue
            slot = best_extensions(
                extensions, problem.sweep, problem.scorer, problem.rules, node, parents
            )
            if extensions.added[slot, 0] != NONE:
                add_parent(parents, extensions.added[slot, 0])
                offer(self.lists, node, parents, extensions.scores[slot, 0])
