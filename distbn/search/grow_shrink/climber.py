"""Hill climbing and simulated annealing over orderings, with parents by grow and shrink."""

import math

import numpy as np

from distbn.graph.parent_sets import ParentSets, linearise
from distbn.jit import Flags, Ints
from distbn.scoring.fixed_point import SAME_SCORE, UNIT
from distbn.search.grow_shrink.ordering import (
    Ordering,
    exchange_parents,
    fit_parents,
    make_ordering,
    move_nodes,
    order_greedily,
)
from distbn.search.grow_shrink.parents import Chooser, make_steps
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, permutation

import os
P = dict(slack=6, cool=4, wl=4, exch=1, greedy=1, rlo=6, rhi=24, tlo=0.5, thi=4, passes=4, idle=1)


class Climber:
    def __init__(self, problem: Problem, rng: Rng) -> None:
        self.problem, self.rng = problem, rng
        self._ordering: Ordering = problem.workspace(make_ordering, problem.width)
        steps = problem.workspace(make_steps, problem.width)
        self._chooser = Chooser(problem.scorer, problem.rules, steps)
        self._arc_cost = math.log(max(problem.data.size, 8)) * UNIT

    def start(self, halt: Flags) -> Candidate:
        ordering = self._ordering
        ordering.order[:] = permutation(self.rng, self.problem.size)
        if P["greedy"]:
            order_greedily(ordering, self._chooser, halt)
        self._arrange(self.problem.rules.required, ordering.order.copy(), halt)
        return self._climb(np.arange(self.problem.size), halt)

    def anneal(
        self, start: Candidate, nodes: Ints, hottest: float, passes: int, halt: Flags
    ) -> Candidate:
        self._arrange(start.graph, permutation(self.rng, self.problem.size), halt)
        nodes = nodes.copy()
        for done in range(passes):
            self._move(nodes, hottest / P["cool"] ** (done / passes), halt)
        return self._climb(nodes, halt)

    def _arrange(self, graph: ParentSets, preferred: Ints, halt: Flags) -> None:
        self._ordering.graph[:] = graph
        linearise(graph, preferred, self._ordering.order)
        fit_parents(self._ordering, self._chooser, halt)

    def _climb(self, nodes: Ints, halt: Flags) -> Candidate:
        ordering, idle = self._ordering, 0
        ordering.unsettled[nodes] = True
        while not halt[0] and idle < P["idle"]:
            before, nodes = ordering.scores.sum(), np.flatnonzero(ordering.unsettled)
            ordering.unsettled[:] = False
            self._move(nodes, 0.0, halt)
            if P["exch"] and ordering.scores.sum() - before <= SAME_SCORE:
                exchange_parents(ordering, self._chooser, nodes, halt)
            idle = idle + 1 if ordering.scores.sum() - before <= SAME_SCORE else 0
        return Candidate(ordering.graph, ordering.scores).copy()

    def _move(self, nodes: Ints, temperature: float, halt: Flags) -> None:
        slack = int(max(P["slack"], P["wl"] * temperature) * self._arc_cost)
        temperature *= self._arc_cost
        move_nodes(self._ordering, self._chooser, nodes, temperature, slack, self.rng, halt)
