"""`tabu` and `hc`: take the best single-arc move, again and again.

Tabu search goes on past a local optimum, leaving alone the pairs of nodes that it touched last.
Hill climbing is the same with no memory and no patience. A generation is one such climb; each
after the first restarts from the best network, perturbed by `shake` random moves.

When a budget ends, the climb still takes the moves whose gains it knows: at most one for each node.
"""

from itertools import count
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from distbn.graph.parent_sets import NONE, size_of
from distbn.jit import Flags
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search import arc_moves
from distbn.search.arc_moves import Move, Neighbourhood
from distbn.search.base import Search, Settings
from distbn.search.problem import Candidate
from distbn.search.rng import below, uniform


class TabuSettings(Settings):
    generations: PositiveInt = 1
    tenure: Annotated[int, Field(ge=0, le=10_000)] = 10
    patience: NonNegativeInt = 50
    shake: NonNegativeInt = 20


class Tabu(Search[TabuSettings]):
    settings_type = TabuSettings

    def run_generation(self, halt: Flags) -> None:
        around, current = self.problem.workspace(arc_moves.make_neighbourhood), self.best.copy()
        for node in range(self.problem.size):
            if self.budget.out_of_time(halt):
                return
            arc_moves.rescore(self.problem, around, current, node)
        for _ in range(self.settings.shake if self.generation else 0):
            if halt[0]:
                return
            self._shake(around, current)
        self._climb(around, current, halt)

    def _climb(self, around: Neighbourhood, current: Candidate, halt: Flags) -> None:
        recent = np.full((self.settings.tenure, 2), NONE)
        graph, best, idle = current.graph, current.total, 0
        for step in count():
            arc_moves.find_ancestors(graph, around.ancestors)
            # Aspiration: a tabu move is allowed if it beats the best score of this climb.
            move = arc_moves.best_move(around, graph, recent[:0])
            if move.child == NONE:
                return
            if current.total + arc_moves.gain_of(around, graph, move) <= best:
                move, idle = arc_moves.best_move(around, graph, recent), idle + 1
            if move.child == NONE or idle > self.settings.patience or self.budget.out_of_time(halt):
                return
            arc_moves.apply(self.problem, around, current, move)
            if len(recent):
                recent[step % len(recent)] = sorted((move.parent, move.child))
            if current.total > best:
                best, idle = current.total, 0
                self.record(current)

    def _shake(self, around: Neighbourhood, current: Candidate) -> None:
        """Delete or reverse a random arc into a random node, or add one if it has none."""
        child = below(self.rng, self.problem.size)
        if arcs := size_of(current.graph[child]):
            parent = int(current.graph[child, below(self.rng, arcs)])
            move = Move(parent, child, uniform(self.rng) < 0.5)
        else:
            move = Move(below(self.rng, self.problem.size), child, False)
        arc_moves.find_ancestors(current.graph, around.ancestors)
        if arc_moves.gain_of(around, current.graph, move) != IMPOSSIBLE:
            arc_moves.apply(self.problem, around, current, move)
