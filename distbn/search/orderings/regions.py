"""Cut a network into connected regions, which different islands can improve at the same time."""

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSets
from distbn.jit import IntMatrix, Ints, allocating_kernel, subkernel
from distbn.search.rng import Rng, below, permutation


def cover(graph: ParentSets, size: int, count: int, rng: Rng) -> IntMatrix:
    """`count` regions of `size` nodes. Each starts at a node that the earlier ones hold least."""
    regions = np.zeros((count, min(size, len(graph))), np.int64)
    _grow_regions(*_adjacency(graph), permutation(rng, len(graph)), regions, rng)
    return regions


def _adjacency(graph: ParentSets) -> tuple[Ints, Ints]:
    """Node v's parents and children are `neighbours[starts[v] : starts[v + 1]]`."""
    children, slots = np.nonzero(graph != NONE)
    parents = graph[children, slots]
    ends = np.concatenate([children, parents], dtype=np.int16)  # which NumPy sorts in linear time
    by_end = np.argsort(ends, kind="stable")
    starts = np.searchsorted(ends[by_end], np.arange(len(graph) + 1))
    return starts, np.concatenate([parents, children])[by_end]


@subkernel
def _least_covered(seeds: Ints, covered: Ints, last_in: Ints, region: int) -> int:
    least = NONE
    for node in seeds:
        if last_in[node] != region and (least == NONE or covered[node] < covered[least]):
            least = node
    return least


@allocating_kernel
def _grow_regions(
    starts: Ints, neighbours: Ints, seeds: Ints, regions: IntMatrix, rng: Rng
) -> None:
    """Follow random arcs out of a region, and go on from another seed when there are none."""
    covered, last_in = np.zeros(len(seeds), np.int64), np.zeros(len(seeds), np.int64)
    frontier = np.zeros(len(neighbours) + 1, np.int64)
    for region in range(1, len(regions) + 1):
        waiting = size = 0
        while size < regions.shape[1]:
            if waiting == 0:
                frontier[0], waiting = _least_covered(seeds, covered, last_in, region), 1
            drawn, waiting = below(rng, waiting), waiting - 1
            node, frontier[drawn] = frontier[drawn], frontier[waiting]
            if last_in[node] != region:
                regions[region - 1, size], size = node, size + 1
                last_in[node], covered[node] = region, covered[node] + 1
                for other in neighbours[starts[node] : starts[node + 1]]:
                    frontier[waiting], waiting = other, waiting + 1
