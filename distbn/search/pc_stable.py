"""PC-stable (Colombo and Maathuis 2014), which gives some swarms their first arcs."""

from itertools import combinations

import numpy as np

from distbn.jit import FlagMatrix, Flags
from distbn.scoring.independence import independence_test
from distbn.search.problem import Problem

Separators = dict[tuple[int, int], tuple[int, ...]]


def directed_arcs(problem: Problem, level: float, depth: int, halt: Flags) -> FlagMatrix:
    """The arcs [child, parent] whose direction PC-stable settles. None if time runs out."""
    with problem.budget.preparation(halt):
        adjacent, separators = skeleton(problem, level, depth, halt)
    return np.zeros_like(adjacent) if halt[0] else orient(adjacent, separators)


def skeleton(
    problem: Problem, level: float, depth: int, halt: Flags
) -> tuple[FlagMatrix, Separators]:
    """The pairs that no set of up to `depth` neighbours separates, and the sets that did.

    If the budget ends first, a pair that has had no test at all is left out.
    """
    test = independence_test(problem.indexed, problem.budget)
    adjacent = ~np.eye(problem.size, dtype=bool)
    separators: Separators = {}
    for size in range(depth + 1):
        # Neighbours are frozen for the whole round, so the nodes' order does not matter.
        for node, neighbours in enumerate([np.flatnonzero(row).tolist() for row in adjacent]):
            for given in combinations(neighbours, size):
                separated = test.independent(node, adjacent[node], level, given)
                if halt[0]:
                    if size == 0:
                        adjacent[node:, node:] = False
                    return adjacent, separators
                for other in np.flatnonzero(separated).tolist():
                    adjacent[node, other] = adjacent[other, node] = False
                    if given:
                        separators[min(node, other), max(node, other)] = given
    return adjacent, separators


def orient(adjacent: FlagMatrix, separators: Separators) -> FlagMatrix:
    """Colliders, then Meek's rules. An edge that colliders claim both ways stays undirected."""
    arcs = np.zeros_like(adjacent)
    for middle, row in enumerate(adjacent):
        for first, second in combinations(np.flatnonzero(row).tolist(), 2):
            if not adjacent[first, second] and middle not in separators.get((first, second), ()):
                arcs[middle, first] = arcs[middle, second] = True
    undirected = adjacent & ~(arcs | arcs.T)
    arcs &= ~arcs.T
    changed = True
    while changed:
        changed = False
        for child, parent in np.argwhere(undirected):
            if undirected[child, parent] and _forced(parent, child, adjacent, undirected, arcs):
                undirected[child, parent] = undirected[parent, child] = False
                arcs[child, parent] = changed = True
    return arcs


def _forced(
    parent: int, child: int, adjacent: FlagMatrix, undirected: FlagMatrix, arcs: FlagMatrix
) -> bool:
    """Whether the other direction would make a new collider or, sooner or later, a cycle."""
    sides = np.flatnonzero(undirected[parent] & arcs[child])
    return bool(
        (arcs[parent] & ~adjacent[child]).any()
        or (arcs[child] & arcs[:, parent]).any()
        or any(not adjacent[pair] for pair in combinations(sides, 2))
    )
