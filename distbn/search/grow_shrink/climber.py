"""Hill climbing and simulated annealing over orderings, with parents by grow and shrink."""

import math

import numpy as np

from distbn.graph.parent_sets import ParentSets, linearise
from distbn.jit import Flags, Ints
from distbn.scoring.fixed_point import SAME_SCORE, UNIT
from distbn.search.curve import in_parts
from distbn.search.grow_shrink.ordering import (
    Ordering,
    arrange,
    begin_greedy_order,
    exchange_parents,
    fit_parents,
    make_ordering,
    move_nodes,
    order_greedily,
    try_joint_parents,
)
from distbn.search.grow_shrink.parents import Chooser, make_steps
from distbn.search.orderings.regions import cover
from distbn.search.orderings.variation import log_uniform
from distbn.search.problem import Candidate, Problem
from distbn.search.refine import Refiner
from distbn.search.rng import Rng, permutation, shuffle
from distbn.search.tabu import Tabu, TabuSettings

# Losses and temperatures are in units of ln(rows): about what a needless arc costs.
SLACK = 20
"""The loss at which a moving node goes no further."""
TEMPERATURES = 0.5, 6.0
"""The range of an annealing's first."""
COOLING = 4
"""The first temperature over the last."""
PASSES, REGION_SIZES = 4, (6, 24)
FEWEST_ROWS = 8
SWEEPS_PER_GREEDY_ORDER = 200
"""For each node. With a smaller budget, a climb from the network of `hc` gets further."""


class Climber(Refiner):
    def __init__(self, problem: Problem, rng: Rng) -> None:
        self.problem, self.rng = problem, rng
        self._ordering: Ordering = problem.workspace(make_ordering, problem.width)
        steps = problem.workspace(make_steps, problem.width)
        self._chooser = Chooser(problem.scorer, problem.rules, steps)
        self._arc_cost = math.log(max(problem.data.size, FEWEST_ROWS)) * UNIT

    def first_network(self, halt: Flags) -> Candidate:
        if self.problem.budget.left < SWEEPS_PER_GREEDY_ORDER * self.problem.size**2:
            hill_climbing = Tabu(self.problem, TabuSettings(tenure=0, patience=0), self.rng)
            hill_climbing.run_generation(halt)
            return self.improve(hill_climbing.best, halt)
        ordering = self._ordering
        ordering.order[:] = permutation(self.rng, self.problem.size)
        self._order_greedily(halt)
        graph, preferred = ordering.graph, ordering.order.copy()
        if not linearise(graph, preferred, ordering.order):  # a cycle through a required arc
            graph = self.problem.rules.required
        self._arrange(graph, preferred, halt)
        return self._climb(np.arange(self.problem.size), halt)

    def improve(self, start: Candidate, halt: Flags) -> Candidate:
        return self.anneal(start, np.arange(self.problem.size), 0, halt)

    def kick(self, start: Candidate, halt: Flags) -> Candidate:
        [region] = cover(start.graph, region_size(self.rng), 1, self.rng)
        return self.anneal(start, region, PASSES, halt)

    def anneal(self, start: Candidate, nodes: Ints, passes: int, halt: Flags) -> Candidate:
        """Move only `nodes`, in ever colder passes, and then climb."""
        self._arrange(start.graph, permutation(self.rng, self.problem.size), halt)
        nodes, hottest = nodes.copy(), log_uniform(self.rng, *TEMPERATURES)
        for done in range(passes):
            self._move(nodes, hottest / COOLING ** (done / passes), halt)
        try_joint_parents(self._ordering, self._chooser, nodes, self.rng, halt)
        return self._climb(nodes, halt)

    def _order_greedily(self, halt: Flags) -> None:
        ordering = self._ordering
        begin_greedy_order(ordering, self._chooser, halt)
        for indices in in_parts(np.arange(self.problem.size - 1)):
            order_greedily(ordering, self._chooser, indices, halt)
            self.problem.note_scores(ordering.scores + ordering.gains)

    def _arrange(self, graph: ParentSets, preferred: Ints, halt: Flags) -> None:
        self._ordering.graph[:] = graph
        linearise(graph, preferred, self._ordering.order)
        arrange(self._ordering, self._chooser)
        for nodes in in_parts(self._ordering.order):
            fit_parents(self._ordering, self._chooser, nodes, halt)
            self.problem.note_scores(self._ordering.scores)

    def _climb(self, nodes: Ints, halt: Flags) -> Candidate:
        """Move `nodes`, and then the members of the families that change, while that gains."""
        ordering, gaining = self._ordering, True
        ordering.unsettled[nodes] = True
        while gaining and not halt[0]:
            to_beat, nodes = ordering.scores.sum() + SAME_SCORE, np.flatnonzero(ordering.unsettled)
            ordering.unsettled[:] = False
            self._move(nodes, 0.0, halt)
            if ordering.scores.sum() <= to_beat:
                exchange_parents(ordering, self._chooser, nodes, halt)
            gaining = ordering.scores.sum() > to_beat
        return Candidate(ordering.graph, ordering.scores).copy()

    def _move(self, nodes: Ints, temperature: float, halt: Flags) -> None:
        limits = temperature * self._arc_cost, int(SLACK * self._arc_cost)
        shuffle(self.rng, nodes)
        for part in in_parts(nodes):
            move_nodes(self._ordering, self._chooser, part, *limits, self.rng, halt)
            self.problem.note_scores(self._ordering.scores)


def region_size(rng: Rng) -> int:
    return round(log_uniform(rng, *REGION_SIZES))
