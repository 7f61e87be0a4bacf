"""Four published ways to make a graph acyclic. None removes a required arc or adds a forbidden one.

Each expects a matrix whose arcs are all required or optional.
"""

import numpy as np

from distbn.graph.parent_sets import NONE, linearise
from distbn.jit import FlagMatrix, Ints, allocating_kernel
from distbn.search.problem import Rules
from distbn.search.rng import Rng, below, shuffle, uniform


@allocating_kernel
def feedback_order(arcs: FlagMatrix, rng: Rng) -> Ints:
    """Eades, Lin and Smyth's ordering, which few arcs run against."""
    nodes = len(arcs)
    ins, outs = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for child in range(nodes):
        for parent in range(nodes):
            ins[child] += arcs[child, parent]
            outs[parent] += arcs[child, parent]
    order = np.arange(nodes)  # the nodes between `left` and `right` are still to be placed
    shuffle(rng, order)
    left, right = 0, nodes - 1
    while left <= right:
        best, most = left, -nodes
        for place in range(left, right + 1):
            node = order[place]
            if ins[node] == 0 or outs[node] == 0:
                best = place
                break
            if outs[node] - ins[node] > most:
                best, most = place, outs[node] - ins[node]
        node = order[best]
        if outs[node] == 0:
            order[best], order[right] = order[right], node
            right -= 1
        else:
            order[best], order[left] = order[left], node
            left += 1
        for other in range(nodes):
            outs[other] -= arcs[node, other]
            ins[other] -= arcs[other, node]
    return order


@allocating_kernel
def dfs_order(arcs: FlagMatrix, rng: Rng) -> Ints:
    """The ordering that only the back arcs of a random depth-first search run against."""
    nodes = len(arcs)
    turn, order, path = np.arange(nodes), np.arange(nodes), np.arange(nodes)
    shuffle(rng, turn)
    tried = np.full(nodes, NONE)  # how far through `turn` the search from each node has come
    unplaced = nodes
    for root in turn:
        path[0], depth = root, 0 if tried[root] == NONE else -1
        while depth >= 0:
            node = path[depth]
            place = max(tried[node], 0)
            while place < nodes and not (arcs[turn[place], node] and tried[turn[place]] == NONE):
                place += 1
            tried[node] = place
            if place < nodes:
                depth += 1
                path[depth] = turn[place]
            else:
                unplaced -= 1
                order[unplaced] = node
                depth -= 1
    return order


@allocating_kernel
def follow_order(
    arcs: FlagMatrix, preferred: Ints, rules: Rules, reversal: float, rng: Rng
) -> None:
    """Delete the arcs that run against an ordering, or reverse them with that probability."""
    order = np.arange(len(arcs))
    linearise(rules.required, preferred, order)
    for place in range(len(order)):
        child = order[place]
        for parent in order[place + 1 :]:
            if arcs[child, parent]:
                arcs[child, parent] = False
                arcs[parent, child] |= uniform(rng) < reversal and rules.optional[parent, child]


@allocating_kernel
def find_cycle(arcs: FlagMatrix, rng: Rng) -> Ints:
    """A random cycle, each node a child of the next and the last of the first. Empty if none."""
    nodes = len(arcs)
    ins, queue, sources = np.zeros(nodes, np.int64), np.arange(nodes), 0
    for child in range(nodes):
        for parent in range(nodes):
            ins[child] += arcs[child, parent]
        if ins[child] == 0:
            queue[sources] = child
            sources += 1
    for removed in range(nodes):
        for child in range(nodes if removed < sources else 0):
            if arcs[child, queue[removed]]:
                ins[child] -= 1
                if ins[child] == 0:
                    queue[sources] = child
                    sources += 1
    if sources == nodes:
        return queue[:0]
    # Every node that is left has a parent that is left, so a walk up the arcs meets itself.
    node, length, visited = below(rng, nodes), 0, np.full(nodes, NONE)
    while ins[node] == 0:
        node = below(rng, nodes)
    while visited[node] == NONE:
        visited[node], queue[length] = length, node
        length += 1
        skip, parent = below(rng, ins[node]), NONE
        while skip >= 0:
            parent += 1
            skip -= arcs[node, parent] and ins[parent] > 0
        node = parent
    return queue[visited[node] : length]


@allocating_kernel
def break_cycles(arcs: FlagMatrix, rules: Rules, by_sinks: bool, rng: Rng) -> None:
    """Delete a random arc of each cycle or, `by_sinks`, reverse all arcs out of its tail."""
    cycle = find_cycle(arcs, rng)
    while len(cycle):
        place = below(rng, len(cycle))
        child, tail = cycle[place - 1], cycle[place]
        if not rules.optional[child, tail]:
            continue
        # A node with a required child cannot become a sink, and trying might never end.
        sink = by_sinks
        for other in range(len(arcs)):
            sink &= rules.optional[other, tail] or not arcs[other, tail]
        for other in range(len(arcs) if sink else 0):
            arcs[tail, other] |= arcs[other, tail] and rules.optional[tail, other]
            arcs[other, tail] = False
        arcs[child, tail] = False
        cycle = find_cycle(arcs, rng)
