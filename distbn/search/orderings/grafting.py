"""Recombine two networks region by region.

Two good networks of any size differ in separate regions, and each is better in some. Taking
every region from the better side gains more than choosing between the two.
"""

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
def _find_regions(stock: Candidate, scion: Candidate, region: Ints) -> None:
    """Join changed nodes along the scion's new arcs: only new arcs can close a cycle."""
    for node in range(len(region)):
        for parent in scion.graph[node, : size_of(scion.graph[node])]:
            changed = not same_set(stock.graph[parent], scion.graph[parent])
            if changed and not contains(stock.graph[node], parent):
                region[_root(region, node)] = _root(region, parent)
    for node in range(len(region)):
        region[node] = _root(region, node)


@subkernel
def _exchange(stock: Candidate, scion: Candidate, region: Ints, root: int) -> None:
    for node in range(len(region)):
        if region[node] == root:
            stock.scores[node], scion.scores[node] = scion.scores[node], stock.scores[node]
            ours, theirs = stock.graph[node], scion.graph[node]
            for slot in range(len(ours)):
                ours[slot], theirs[slot] = theirs[slot], ours[slot]


@allocating_kernel
def _take_better_regions(stock: Candidate, scion: Candidate, nodes: Ints) -> None:
    region, order, gain = nodes.copy(), nodes.copy(), np.zeros(len(nodes), np.int64)
    _find_regions(stock, scion, region)
    for node in nodes:
        gain[region[node]] += scion.scores[node] - stock.scores[node]
    for root in nodes:
        if gain[root] > 0:
            _exchange(stock, scion, region, root)
            if not linearise(stock.graph, nodes, order):
                _exchange(stock, scion, region, root)


def graft(first: Candidate, second: Candidate) -> Candidate:
    """The better network (`second` on a tie), with each region where the other beats it."""
    stock, scion = (first, second) if first.total > second.total else (second, first)
    stock = stock.copy()
    _take_better_regions(stock, scion.copy(), np.arange(len(stock.graph)))
    return stock
