"""Local search on an archive: evaluate random neighbours of its members."""

import numpy as np

from distbn.classify.evaluation import Evaluator, evaluate_graph, repair_and_pack, unpack
from distbn.graph.parent_sets import ParentSets, same_set, size_of
from distbn.jit import FlagMatrix, Flags, Words, allocating_kernel, subkernel
from distbn.search.matrices.graphs import pack
from distbn.search.rng import Rng, below, uniform

CLASS_ARC, ADD, DELETE, REVERSE, SWAP, COPY_PARENTS = range(6)
KINDS = (CLASS_ARC, CLASS_ARC, ADD, ADD, ADD, DELETE, REVERSE, SWAP, COPY_PARENTS, COPY_PARENTS)
EXTRA_MOVE_CHANCE = 0.25
"""The chance of one more move before the network is evaluated."""
BEST_START_CHANCE = 0.3
"""The share of moves that start from the archive's member with the least cost."""
LONGEST_WALK = 12
VISITED_SLOTS = 1 << 14


@subkernel
def _other_node(node: int, nodes: int, rng: Rng) -> int:
    return (node + 1 + below(rng, nodes - 1)) % nodes


@subkernel
def _link(arcs: FlagMatrix, parent: int, child: int) -> None:
    arcs[child, parent], arcs[parent, child] = True, False


@subkernel
def _relink_class(arcs: FlagMatrix, target: int, node: int, rng: Rng) -> None:
    """Change at random whether the node is the class's child, its parent, or neither."""
    role = arcs[node, target] + 2 * arcs[target, node]
    role = (role + 1 + below(rng, 2)) % 3
    arcs[node, target], arcs[target, node] = role == 1, role == 2


@subkernel
def _copy_parents(arcs: FlagMatrix, graph: ParentSets, donor: ParentSets, start: int) -> None:
    """Take the donor's parents for the first node, from `start` on, where the two differ."""
    for step in range(len(graph)):
        node = (start + step) % len(graph)
        if not same_set(graph[node], donor[node]):
            for parent in range(len(graph)):
                arcs[node, parent] = False
            for slot in range(size_of(donor[node])):
                _link(arcs, donor[node, slot], node)
            return


@subkernel
def vary(arcs: FlagMatrix, graph: ParentSets, donor: ParentSets, target: int, rng: Rng) -> None:
    """Make one random move on `arcs`, the matrix of `graph`. It may then need repair."""
    nodes = len(arcs)
    kind, child = KINDS[below(rng, len(KINDS))], below(rng, nodes)
    if kind == CLASS_ARC:
        _relink_class(arcs, target, _other_node(target, nodes, rng), rng)
    elif kind == COPY_PARENTS:
        _copy_parents(arcs, graph, donor, child)
    elif kind == ADD or size_of(graph[child]) == 0:
        _link(arcs, _other_node(child, nodes, rng), child)
    else:
        parent: int = graph[child, below(rng, size_of(graph[child]))]
        arcs[child, parent] = False
        if kind == REVERSE:
            _link(arcs, child, parent)
        if kind == SWAP:
            _link(arcs, _other_node(child, nodes, rng), child)


@subkernel
def mark_visited(visited: Words, graph: ParentSets) -> bool:
    """Store a network's hash, and return whether it was stored already. Slots are overwritten."""
    mixed = np.uint64(0)
    for node in range(len(graph)):
        for slot in range(size_of(graph[node]) + 1):  # with the NONE that ends the set
            mixed = (mixed ^ mixed >> np.uint64(29)) + np.uint64(graph[node, slot] + 2)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
    place = np.int64(mixed >> np.uint64(33)) % len(visited)
    known, visited[place] = visited[place] == mixed, mixed
    return known


@allocating_kernel
def local_search(
    evaluator: Evaluator, visited: Words, neighbours: int, rng: Rng, halt: Flags
) -> None:
    """Evaluate short random walks from the leaders. A walk continues past visited networks."""
    leaders, graph = evaluator.archives.leaders, evaluator.graph
    arcs = np.empty((len(graph), len(graph)), np.bool_)
    for _ in range(neighbours):
        if halt[0]:
            return
        size = leaders.size[0]
        member = size - 1 if uniform(rng) < BEST_START_CHANCE else below(rng, size)
        unpack(leaders.graphs[member], arcs)
        pack(arcs, graph)
        for _ in range(LONGEST_WALK):
            vary(arcs, graph, leaders.graphs[below(rng, size)], evaluator.validator.target, rng)
            repair_and_pack(evaluator, arcs, rng)
            if uniform(rng) >= EXTRA_MOVE_CHANCE and not mark_visited(visited, graph):
                break
        evaluate_graph(evaluator, graph)
