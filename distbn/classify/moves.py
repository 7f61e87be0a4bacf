"""Local search on an archive: judge random neighbours of its members."""

import numpy as np

from distbn.classify.archive import Archive
from distbn.classify.judging import Judge, mend_and_weigh, unpack
from distbn.graph.parent_sets import ParentSets, same_set, size_of
from distbn.jit import FlagMatrix, Flags, allocating_kernel, kernel, subkernel
from distbn.search.chance import Rng, below, uniform

ON_THE_CLASS, ADD, DELETE, REVERSE, SWAP, BORROW = range(6)
KINDS = (ON_THE_CLASS, ON_THE_CLASS, ADD, ADD, ADD, DELETE, REVERSE, SWAP, BORROW, BORROW)
FURTHER_MOVE = 0.25
"""The chance of one more move before the network is judged."""
BEST_CLASSIFIER = 0.3
"""The share of moves that start from the archive's end with the least cost."""


@subkernel
def _other_node(node: int, nodes: int, rng: Rng) -> int:
    return (node + 1 + below(rng, nodes - 1)) % nodes


@subkernel
def _link(arcs: FlagMatrix, parent: int, child: int) -> None:
    arcs[child, parent], arcs[parent, child] = True, False


@subkernel
def _relink_class(arcs: FlagMatrix, target: int, node: int, rng: Rng) -> None:
    """Of child, parent and neither, make the node one of the two that it is not."""
    role = arcs[node, target] + 2 * arcs[target, node]
    role = (role + 1 + below(rng, 2)) % 3
    arcs[node, target], arcs[target, node] = role == 1, role == 2


@subkernel
def _borrow_family(arcs: FlagMatrix, graph: ParentSets, donor: ParentSets, start: int) -> None:
    """Take the donor's parents for the first node, from `start` on, where the two differ."""
    for step in range(len(graph)):
        node = (start + step) % len(graph)
        if not same_set(graph[node], donor[node]):
            for parent in range(len(graph)):
                arcs[node, parent] = False
            for slot in range(size_of(donor[node])):
                _link(arcs, donor[node, slot], node)
            return


@kernel
def vary(arcs: FlagMatrix, archive: Archive, member: int, target: int, rng: Rng) -> None:
    """Make one random move on the matrix of a member. It may then need mending."""
    graph, nodes = archive.graphs[member], len(arcs)
    kind, child = KINDS[below(rng, len(KINDS))], below(rng, nodes)
    if kind == ON_THE_CLASS:
        _relink_class(arcs, target, _other_node(target, nodes, rng), rng)
    elif kind == BORROW:
        _borrow_family(arcs, graph, archive.graphs[below(rng, archive.size[0])], child)
    elif kind == ADD or size_of(graph[child]) == 0:
        _link(arcs, _other_node(child, nodes, rng), child)
    else:
        parent = np.int64(graph[child, below(rng, size_of(graph[child]))])
        arcs[child, parent] = False
        if kind == REVERSE:
            _link(arcs, child, parent)
        if kind == SWAP:
            _link(arcs, _other_node(child, nodes, rng), child)


@allocating_kernel
def explore(judge: Judge, archive: Archive, neighbours: int, rng: Rng, halt: Flags) -> None:
    arcs = np.empty((len(judge.graph), len(judge.graph)), np.bool_)
    for _ in range(neighbours):
        if halt[0]:
            return
        size = archive.size[0]
        member = size - 1 if uniform(rng) < BEST_CLASSIFIER else below(rng, size)
        unpack(archive.graphs[member], arcs)
        vary(arcs, archive, member, judge.validator.target, rng)
        while uniform(rng) < FURTHER_MOVE:
            vary(arcs, archive, member, judge.validator.target, rng)
        mend_and_weigh(judge, arcs, rng)
