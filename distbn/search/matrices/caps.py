"""Limits on a node's parents and children. Required arcs are never dropped."""

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    add_parent,
    drop_parent,
    size_of,
)
from distbn.jit import FlagMatrix, FloatMatrix, Ints, allocating_kernel, subkernel
from distbn.scoring.scorer import Scorer, fits
from distbn.search.problem import Rules
from distbn.search.rng import Rng, below, shuffle


@subkernel
def _add_if_it_fits(scorer: Scorer, child: int, parents: ParentSet, parent: int) -> bool:
    add_parent(parents, parent)
    if fits(scorer, child, parents):
        return True
    drop_parent(parents, parent)
    return False


@allocating_kernel
def limit_parents(
    arcs: FlagMatrix, rules: Rules, scorer: Scorer, caps: Ints, weights: FloatMatrix, rng: Rng
) -> None:
    """Keep each node's parents of highest weight, as far as its cap and the scorer allow."""
    width = rules.required.shape[1]
    offered, kept = np.arange(len(arcs)), np.empty(len(arcs) + width, np.int16)
    for child in range(len(arcs)):
        cap, size, count = min(caps[child], rules.max_parents), 0, 0
        for parent in range(len(arcs)):
            kept[size] = parent
            size += arcs[child, parent]
        for slot in range(size, width):
            kept[slot] = NONE
        if size <= cap and fits(scorer, child, kept[:width]):
            continue
        for parent in kept[:size]:
            offered[count] = parent
            count += rules.optional[child, parent]
        for slot in range(width):
            kept[slot] = rules.required[child, slot]
        room = cap - size_of(kept)
        if count > room:
            shuffle(rng, offered[:count])  # ties go to the first
        for rank in range(count):
            best = rank
            for place in range(rank + 1, count if room > 0 else 0):
                if weights[child, offered[place]] > weights[child, offered[best]]:
                    best = place
            parent, offered[best] = offered[best], offered[rank]
            arcs[child, parent] = room > 0 and _add_if_it_fits(scorer, child, kept, parent)
            room -= arcs[child, parent]


@subkernel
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
