"""The Gibbs move: redraw the parents of a block of nodes together, given the rest of the graph.

Without the arcs into the block, each node descends from some of its members. A parent set then
makes its node follow those members, and the graph is acyclic just if these relations are. So the
move is a draw of a small DAG. It turns arcs, and whole paths, and is never rejected.

A node whose parents are not listed stays out. The move keeps a listed set listed, so its reverse
has the same members.
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSets, copy_set
from distbn.jit import IntMatrix, Ints, inline_kernel, subkernel
from distbn.posterior.lists import Lists, Weights
from distbn.posterior.partitions import (
    MOST_NODES,
    NO_WEIGHT,
    Partition,
    add_weight,
    draw_partition,
    halved,
    late_weight,
    make_partition,
)
from distbn.posterior.state import State
from distbn.search.rng import Rng, below, uniform

TRIES_PER_MEMBER = 8
UNKNOWN = -1


class Schedule(NamedTuple):
    """Which nodes move. A block is drawn from rows in which a node may stand many times."""

    centres: Ints
    neighbours: IntMatrix
    sizes: Ints
    arc_moves: Ints  # of each node in a sweep


class Block(NamedTuple):
    """Scratch."""

    members: Ints
    met: Ints  # the members, and the nodes that were passed over
    chosen: Ints  # an entry for each member
    ancestors: Ints  # at node + 1, so that NONE has none: the members that it is or descends from
    path: Ints
    follows: IntMatrix  # [member, place in its list]: the `ancestors` of that set
    partition: Partition


def make_block(lists: Lists) -> Block:
    nodes, longest = len(lists.widths), np.diff(lists.starts).max()
    return Block(
        members=np.zeros(MOST_NODES, np.int64),
        met=np.zeros(MOST_NODES * TRIES_PER_MEMBER + 1, np.int64),
        chosen=np.zeros(MOST_NODES, np.int64),
        ancestors=np.zeros(nodes + 1, np.int64),
        path=np.zeros(nodes, np.int64),
        follows=np.zeros((MOST_NODES, longest), np.int64),
        partition=make_partition(),
    )


@subkernel
def choose_block(block: Block, state: State, schedule: Schedule, wanted: int, rng: Rng) -> int:
    """Grow it from a centre, whatever the graph is now. Returns its size."""
    node, size, met = schedule.centres[below(rng, len(schedule.centres))], 0, 0
    for _ in range(wanted * TRIES_PER_MEMBER):
        is_new = True
        for other in block.met[:met]:
            is_new &= other != node
        if is_new:
            block.met[met], block.members[size] = node, node
            met, size = met + 1, size + state.listed[node]
            if size == wanted or met == len(state.graph):
                break
        row = schedule.neighbours[block.met[below(rng, met)]]
        node = row[below(rng, len(row))]
    return size


@subkernel
def _find_ancestors(block: Block, graph: ParentSets, size: int) -> None:
    ancestors, path = block.ancestors, block.path
    ancestors[1:] = UNKNOWN
    for member in range(size):
        ancestors[block.members[member] + 1] = 1 << member
    for start in range(len(graph)):
        path[0], depth = start, 0 if ancestors[start + 1] == UNKNOWN else -1
        while depth >= 0:
            node, found, slot = path[depth], 0, 0
            while graph[node, slot] != NONE and ancestors[graph[node, slot] + 1] != UNKNOWN:
                found |= ancestors[graph[node, slot] + 1]
                slot += 1
            if graph[node, slot] == NONE:
                ancestors[node + 1] = found
                depth -= 1
            else:
                depth += 1
                path[depth] = graph[node, slot]


@inline_kernel
def _sum_list(block: Block, lists: Lists, weights: Weights, member: int, size: int) -> None:
    """Add up the weights of the member's sets by the members that they make it follow."""
    node, follows = block.members[member], block.follows[member]
    mantissas, exponents = block.partition.mantissas[member], block.partition.exponents[member]
    mantissas[: 1 << size], exponents[: 1 << size] = 0.0, NO_WEIGHT
    first, width = np.uint64(lists.starts[node]), np.uint64(lists.widths[node])
    for place in range(np.uint64(lists.starts[node + 1] - lists.starts[node])):
        entry, found = first + place, 0
        for slot in range(width):
            found |= block.ancestors[np.uint64(lists.sets[entry, slot] + 1)]
        follows[place] = found
        add_weight(mantissas, exponents, found, weights.mantissas[entry], weights.exponents[entry])


@inline_kernel
def _draw_entry(block: Block, lists: Lists, weights: Weights, member: int, rng: Rng) -> int:
    node, partition = block.members[member], block.partition
    allowed, too_early = partition.allowed[member], partition.too_early[member]
    left = uniform(rng) * late_weight(partition, member, allowed, too_early)
    for entry in range(lists.starts[node], lists.starts[node + 1]):
        follows = block.follows[member, entry - lists.starts[node]]
        if follows & ~allowed == 0 and (allowed == 0 or follows & ~too_early):
            gap = partition.exponents[member, allowed] - weights.exponents[entry]
            left -= weights.mantissas[entry] * halved(gap)
            if left < 0:
                return entry
    return NONE


@subkernel
def redraw_block(
    block: Block, size: int, state: State, lists: Lists, weights: Weights, rng: Rng
) -> None:
    """If rounding leaves a draw without an outcome, the graph stays as it is."""
    _find_ancestors(block, state.graph, size)
    for member in range(size):
        _sum_list(block, lists, weights, member, size)
    if not draw_partition(block.partition, size, rng):
        return
    for member in range(size):
        block.chosen[member] = _draw_entry(block, lists, weights, member, rng)
        if block.chosen[member] == NONE:
            return
    for member in range(size):
        node, entry = block.members[member], block.chosen[member]
        copy_set(lists.sets[entry], state.graph[node])
        state.scores[node], state.cores[node] = lists.scores[entry], lists.cores[entry]
