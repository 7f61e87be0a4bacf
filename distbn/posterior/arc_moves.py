"""Metropolis–Hastings moves that add, drop or exchange one parent, listed or not."""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    ParentSets,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    size_of,
)
from distbn.jit import Flags, Ints, subkernel
from distbn.posterior.lists import Lists, find_core, is_listed
from distbn.posterior.state import State
from distbn.posterior.target import Target, family_score
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.search.rng import Rng, below, uniform

EXCHANGES = 0.1
"""Their share of the moves. The rest add and drop equally often."""


class ArcMove(NamedTuple):
    """Scratch."""

    parents: ParentSet
    waiting: Ints
    seen: Flags


def make_arc_move(graph: ParentSets) -> ArcMove:
    return ArcMove(graph[0].copy(), np.zeros(len(graph), np.int64), np.zeros(len(graph), np.bool_))


@subkernel
def _descends_from(move: ArcMove, graph: ParentSets, node: int, ancestor: int) -> bool:
    move.seen[:] = False
    move.waiting[0], count = node, 1
    while count and not move.seen[ancestor]:
        count -= 1
        parents = graph[move.waiting[count]]
        for parent in parents[: size_of(parents)]:
            if not move.seen[parent]:
                move.seen[parent], move.waiting[count] = True, parent
                count += 1
    return move.seen[ancestor]


@subkernel
def move_arc(
    move: ArcMove,
    node: int,
    state: State,
    target: Target,
    lists: Lists,
    inverse_temperature: float,
    rng: Rng,
) -> None:
    nodes, parents, kind = len(state.graph), move.parents, uniform(rng)
    copy_set(state.graph[node], parents)
    size, added, odds = size_of(parents), NONE, 1.0  # of proposing the way back, to the way there
    if kind < (1 + EXCHANGES) / 2:
        added = below(rng, nodes)
        if not target.rules.optional[node, added] or contains(parents, added):
            return
    if kind >= (1 - EXCHANGES) / 2:
        dropped = parents[below(rng, size)]
        if dropped == NONE or not target.rules.optional[node, dropped]:
            return
        drop_parent(parents, dropped)
        size, odds = size - 1, size / nodes
    if added != NONE:
        if size >= target.rules.max_parents:
            return
        add_parent(parents, added)
        odds *= nodes / (size + 1)
    score = family_score(target, node, parents)
    if score == IMPOSSIBLE:
        return
    core = find_core(lists, node, parents)
    eased = (1 - inverse_temperature) * (lists.scores[core] - lists.scores[state.cores[node]])
    if uniform(rng) >= odds * math.exp((score - state.scores[node] - eased) / UNIT):
        return
    if added == NONE or not _descends_from(move, state.graph, added, node):
        copy_set(parents, state.graph[node])
        state.scores[node], state.cores[node] = score, core
        state.listed[node] = is_listed(lists, node, parents, core)
