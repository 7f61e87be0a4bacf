"""From preferences among families to a network."""

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet
from distbn.jit import Flags, Ints, allocating_kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.exact.families import Families


def round_to_network(families: Families, allowed: Flags, preferences: Ints) -> Ints | None:
    """Each node's best allowed family under a greedy ordering. None only if they make no DAG."""
    chosen, open_preferences = np.zeros(families.nodes, np.int64), preferences.copy()
    open_preferences[~allowed] = IMPOSSIBLE
    highest = np.maximum.reduceat(open_preferences, families.starts[:-1])
    return chosen if _place_nodes(families, allowed, open_preferences, highest, chosen) else None


@subkernel
def _all_placed(parents: ParentSet, placed: Ints) -> bool:
    ready = True
    for parent in parents:
        ready = ready and (parent == NONE or placed[parent] > 0)
    return ready


@allocating_kernel
def _place_nodes(
    families: Families, allowed: Flags, preferences: Ints, highest: Ints, chosen: Ints
) -> bool:
    """Next comes the node that gives up least by taking its parents from those before it."""
    placed = np.zeros(len(chosen), np.int64)
    for _ in range(len(chosen)):
        next_node, least = NONE, 0
        for node in range(len(chosen)):
            for family in range(families.starts[node], families.starts[node + 1 - placed[node]]):
                loss = highest[node] - preferences[family]
                better = allowed[family] and (next_node == NONE or loss < least)
                if better and _all_placed(families.parents[family], placed):
                    next_node, least = node, loss
        if next_node == NONE:
            return False
        family = families.starts[next_node]
        while not (allowed[family] and _all_placed(families.parents[family], placed)):
            family += 1
        chosen[next_node], placed[next_node] = family, 1
    return True
