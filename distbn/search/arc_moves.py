"""Add, delete or reverse one arc: the neighbourhood of hill climbing and tabu search."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSets,
    add_parent,
    contains,
    drop_parent,
    linearise,
    size_of,
)
from distbn.jit import WORD, IntMatrix, Ints, WordMatrix, allocating_kernel, kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import known_score, local_score
from distbn.search.problem import Candidate, Problem


class Move(NamedTuple):
    """Toggle the arc parent -> child and, for a reversal, the arc child -> parent too."""

    parent: int
    child: int
    reverse: bool


class Neighbourhood(NamedTuple):
    gains: IntMatrix  # [child, parent]: from toggling that arc; IMPOSSIBLE against the rules
    max_gain: Ints  # the largest of each child's gains
    ancestors: WordMatrix


def make_neighbourhood(nodes: int) -> Neighbourhood:
    return Neighbourhood(
        gains=np.zeros((nodes, nodes), np.int64),
        max_gain=np.zeros(nodes, np.int64),
        ancestors=np.zeros((nodes, -(-nodes // WORD)), np.uint64),
    )


def rescore(problem: Problem, around: Neighbourhood, current: Candidate, child: int) -> None:
    """Update the child's score, and its gain from each arc that it could take or lose.

    Where the budget refuses a score, that move is not open to it.
    """
    scorer, optional = problem.scorer, problem.rules.optional[child]
    parents = current.graph[child]
    toggled = problem.extension_scores(child, parents, optional)
    for parent in parents[: size_of(parents)]:
        if optional[parent]:
            fewer = parents.copy()
            drop_parent(fewer, parent)
            toggled[parent] = local_score(scorer, child, fewer)
    score = current.scores[child] = known_score(scorer, child, parents)
    around.gains[child] = np.where(toggled == IMPOSSIBLE, IMPOSSIBLE, toggled - score)
    around.max_gain[child] = around.gains[child].max()


def apply(problem: Problem, around: Neighbourhood, current: Candidate, move: Move) -> None:
    arcs = [(move.parent, move.child), (move.child, move.parent)]
    for parent, child in arcs[: 1 + move.reverse]:
        toggle = drop_parent if contains(current.graph[child], parent) else add_parent
        toggle(current.graph[child], parent)
        rescore(problem, around, current, child)


@allocating_kernel
def find_ancestors(graph: ParentSets, ancestors: WordMatrix) -> None:
    order = np.arange(len(graph))
    linearise(graph, np.arange(len(graph)), order)
    for node in order:
        for word in range(ancestors.shape[1]):
            ancestors[node, word] = 0
        for parent in graph[node, : size_of(graph[node])]:
            for word in range(ancestors.shape[1]):
                ancestors[node, word] |= ancestors[parent, word]
            ancestors[node, parent // WORD] |= np.uint64(1) << np.uint64(parent % WORD)


@subkernel
def reaches(ancestors: WordMatrix, start: int, end: int) -> bool:
    return ancestors[end, start // WORD] >> np.uint64(start % WORD) & np.uint64(1) != 0


@kernel
def gain_of(around: Neighbourhood, graph: ParentSets, move: Move) -> int:
    """IMPOSSIBLE if the move breaks a rule or closes a cycle. `ancestors` must be current."""
    parent, child = move.parent, move.child
    if not contains(graph[child], parent):
        cycle = move.reverse or reaches(around.ancestors, child, parent)
        return IMPOSSIBLE if cycle else around.gains[child, parent]
    if not move.reverse:
        return around.gains[child, parent]
    for other in graph[child, : size_of(graph[child])]:
        if reaches(around.ancestors, parent, other):
            return IMPOSSIBLE
    there, back = around.gains[child, parent], around.gains[parent, child]
    return IMPOSSIBLE if min(there, back) == IMPOSSIBLE else there + back


@subkernel
def _gain_unless_tabu(around: Neighbourhood, graph: ParentSets, move: Move, tabu: IntMatrix) -> int:
    for pair in tabu:
        if pair[0] == min(move.parent, move.child) and pair[1] == max(move.parent, move.child):
            return IMPOSSIBLE
    return gain_of(around, graph, move)


@kernel
def best_move(around: Neighbourhood, graph: ParentSets, tabu: IntMatrix) -> Move:
    """The move that gains most, among those that touch no sorted pair of nodes in `tabu`."""
    best, most = Move(NONE, NONE, False), IMPOSSIBLE
    for child in range(len(graph)):
        for parent in range(len(graph) if around.max_gain[child] > most else 0):
            if around.gains[child, parent] > most:
                gain = _gain_unless_tabu(around, graph, Move(parent, child, False), tabu)
                if gain > most:
                    best, most = Move(parent, child, False), gain
        for slot in range(size_of(graph[child])):
            reversal = Move(int(np.int64(graph[child, slot])), child, True)
            gain = _gain_unless_tabu(around, graph, reversal, tabu)
            if gain > most:
                best, most = reversal, gain
    return best
