"""A DAG for an answer with undirected edges, chosen without a look at the data or the truth."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

import numpy as np

Pair = tuple[int, int]


def dag_of_class(pairs: Collection[Pair], seed: int) -> list[Pair]:
    """A member of the class in which a pair that is given both ways is an undirected edge.

    It takes away one sink after another, in a random order (Dor and Tarsi 1992). Tests that
    contradict each other can leave a graph that is no class. That keeps all its edges too: arcs on
    a cycle count as undirected, and each sink is one that makes the fewest new v-structures.
    """
    directed, adjacent = _directed_arcs(set(pairs)), defaultdict[int, set[int]](set)
    for first, second in pairs:
        adjacent[first].add(second)
        adjacent[second].add(first)

    def new_v_structures(sink: int) -> int:
        return sum(
            second not in adjacent[first] and not {(first, sink), (second, sink)} <= directed
            for first, second in combinations(adjacent[sink], 2)
        )

    left, arcs = np.random.default_rng(seed).permutation(sorted(adjacent)).tolist(), []
    while left:
        sinks = (v for v in left if directed.isdisjoint((v, other) for other in adjacent[v]))
        left.remove(sink := min(sinks, key=new_v_structures))
        for parent in adjacent.pop(sink):
            adjacent[parent].remove(sink)
            arcs.append((parent, sink))
    return sorted(arcs)


def _directed_arcs(pairs: set[Pair]) -> set[Pair]:
    """Those that are given one way only, and lie on no cycle of such arcs."""
    import networkx as nx  # slow to import

    one_way = nx.DiGraph([arc for arc in pairs if arc[::-1] not in pairs])
    part_of = nx.condensation(one_way).graph["mapping"]
    return {(tail, head) for tail, head in one_way.edges if part_of[tail] != part_of[head]}
