"""Recombine two networks region by region.

Two good networks of any size differ in separate regions, and each is better in some. Taking
every region from the better side gains more than choosing between the two.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from distbn.graph.parent_sets import contains, linearise, same_set, size_of
from distbn.jit import Ints, allocating_kernel, subkernel
from distbn.search.problem import Candidate


@subkernel
def _root(region: Ints, node: int) -> int:
    while region[node] != node:
        region[node] = region[region[node]]
        node = region[node]
    return node


@subkernel
def _find_regions(base: Candidate, donor: Candidate, region: Ints) -> None:
    """Join changed nodes along the donor's new arcs: only new arcs can close a cycle."""
    for node in range(len(region)):
        for parent in donor.graph[node, : size_of(donor.graph[node])]:
            changed = not same_set(base.graph[parent], donor.graph[parent])
            if changed and not contains(base.graph[node], parent):
                region[_root(region, node)] = _root(region, parent)
    for node in range(len(region)):
        region[node] = _root(region, node)


@subkernel
def _exchange(base: Candidate, donor: Candidate, region: Ints, root: int) -> None:
    for node in range(len(region)):
        if region[node] == root:
            base.scores[node], donor.scores[node] = donor.scores[node], base.scores[node]
            ours, theirs = base.graph[node], donor.graph[node]
            for slot in range(len(ours)):
                ours[slot], theirs[slot] = theirs[slot], ours[slot]


@allocating_kernel
def _take_better_regions(base: Candidate, donor: Candidate, nodes: Ints) -> None:
    region, order, gain = nodes.copy(), nodes.copy(), np.zeros(len(nodes), np.int64)
    _find_regions(base, donor, region)
    for node in nodes:
        gain[region[node]] += donor.scores[node] - base.scores[node]
    for root in nodes:
        if gain[root] > 0:
            _exchange(base, donor, region, root)
            if not linearise(base.graph, nodes, order):
                _exchange(base, donor, region, root)


def recombine_all(networks: Sequence[Candidate]) -> Candidate:
    """Each node's best family if together they form no cycle, else the best regions in turn."""
    graphs, scores = map(np.stack, zip(*networks, strict=True))
    nodes = np.arange(scores.shape[1])
    best = scores.argmax(axis=0), nodes
    if linearise(graphs[best], nodes, nodes.copy()):
        return Candidate(graphs[best], scores[best])
    return reduce(recombine, networks)


def recombine(first: Candidate, second: Candidate) -> Candidate:
    """The better network (`second` on a tie), with each region where the other beats it."""
    base, donor = (first, second) if first.total > second.total else (second, first)
    base = base.copy()
    _take_better_regions(base, donor.copy(), np.arange(len(base.graph)))
    return base
