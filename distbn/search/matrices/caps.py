"""Limits on a node's parents and children. Required arcs are never dropped."""

import numpy as np

from distbn.jit import FlagMatrix, FloatMatrix, Ints, allocating_kernel, kernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.search.chance import Rng, below, shuffle
from distbn.search.problem import Rules


@allocating_kernel
def limit_parents(
    arcs: FlagMatrix, rules: Rules, arity: Ints, caps: Ints, weights: FloatMatrix, rng: Rng
) -> None:
    """Keep each node's weightiest parents, as far as its cap and the size of its table allow."""
    offered = np.arange(len(arcs))
    for child in range(len(arcs)):
        room, cells, count = min(caps[child], rules.max_parents), arity[child], 0
        for parent in range(len(arcs)):
            if arcs[child, parent] and rules.optional[child, parent]:
                offered[count] = parent
                count += 1
            elif arcs[child, parent]:
                room, cells = room - 1, cells * arity[parent]
        if count > room:
            shuffle(rng, offered[:count])  # ties go to the first
        for rank in range(count):
            best = rank
            for place in range(rank + 1, count if room > 0 else 0):
                if weights[child, offered[place]] > weights[child, offered[best]]:
                    best = place
            parent, offered[best] = offered[best], offered[rank]
            if room > 0 and cells * arity[parent] <= MAX_TABLE_CELLS:
                room, cells = room - 1, cells * arity[parent]
            else:
                arcs[child, parent] = False


@kernel
def limit_children(arcs: FlagMatrix, rules: Rules, cap: int, rng: Rng) -> None:
    """Drop random children of each node that has more than `cap`."""
    for parent in range(len(arcs) if cap < len(arcs) else 0):
        children = droppable = 0
        for child in range(len(arcs)):
            children += arcs[child, parent]
            droppable += arcs[child, parent] & rules.optional[child, parent]
        excess = children - cap
        for child in range(len(arcs) if excess > 0 else 0):
            if arcs[child, parent] and rules.optional[child, parent]:
                if below(rng, droppable) < excess:
                    arcs[child, parent] = False
                    excess -= 1
                droppable -= 1
