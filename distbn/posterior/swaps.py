"""Two chains at neighbouring temperatures swap parent sets, region by region.

A region is a strongly connected component of the two graphs' union. No cycle can leave it, so each
graph stays acyclic whichever regions are swapped, and no swap changes the union. Each region is
therefore its own Metropolis move, and on a wide table far likelier than a swap of whole graphs.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from distbn.graph.parent_sets import NONE, ParentSets
from distbn.jit import Flags, Ints, allocating_kernel
from distbn.posterior.lists import Lists, find_cores
from distbn.scoring.fixed_point import UNIT


class Swap(NamedTuple):
    nodes: Flags  # whose parents change sides
    chance: float  # that the region had in which the graphs differ most


def decide_swap(
    colder: ParentSets, hotter: ParentSets, lists: Lists, gap: float, rng: Generator
) -> Swap:
    """`gap` is between their inverse temperatures."""
    regions, cold, hot = np.zeros((3, len(colder)), np.int64)
    find_regions(np.hstack([colder, hotter]), regions)
    find_cores(lists, colder, cold)
    find_cores(lists, hotter, hot)
    gains = np.bincount(regions, lists.scores[hot] - lists.scores[cold]) / UNIT
    chances = np.exp(np.minimum(gap * gains, 0))
    largest = np.bincount(regions, cold != hot).argmax()
    return Swap((rng.random(len(chances)) < chances)[regions], chances[largest])


@allocating_kernel
def find_regions(parents: ParentSets, regions: Ints) -> None:
    """Tarjan's algorithm. A row may have NONE anywhere. A region is named by one of its nodes."""
    nodes, width = parents.shape
    found_at, lowest = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    path, pending = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    next_slot, clock, waiting = np.zeros(nodes, np.int64), 0, 0
    regions[:] = NONE
    for start in range(nodes):
        path[0], depth = start, -1 if found_at[start] else 0
        while depth >= 0:
            node = path[depth]
            if not found_at[node]:
                clock += 1
                found_at[node], lowest[node], pending[waiting] = clock, clock, node
                waiting += 1
            if next_slot[node] < width:
                parent = parents[node, next_slot[node]]
                if parent != NONE and not found_at[parent]:
                    depth += 1
                    path[depth] = parent
                    continue
                if parent != NONE and regions[parent] == NONE:
                    lowest[node] = min(lowest[node], lowest[parent])
                next_slot[node] += 1
                continue
            while lowest[node] == found_at[node] and regions[node] == NONE:
                waiting -= 1
                regions[pending[waiting]] = node
            depth -= 1
