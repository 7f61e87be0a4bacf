"""An ordering, and the best network that the lists hold for it.

Each node takes the first set in its list whose parents all precede it (Teyssier and Koller 2005).
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    ParentSets,
    contains,
    copy_set,
    no_parents,
    size_of,
)
from distbn.jit import Flags, IntMatrix, Ints, kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.orderings.lists import ParentLists, touch


class Ordering(NamedTuple):
    order: Ints
    place: Ints  # the inverse of `order`
    graph: ParentSets
    scores: Ints
    swap_gain: IntMatrix  # [node, other]: the node's gain if only these two changed their order
    stale: Flags  # nodes whose parents, score and swap gains are out of date
    gains: Ints  # of the node being moved, at each place


def make_ordering(nodes: int) -> Ordering:
    return Ordering(
        order=np.arange(nodes),
        place=np.arange(nodes),
        graph=no_parents(nodes),
        scores=np.zeros(nodes, np.int64),
        swap_gain=np.zeros((nodes, nodes), np.int64),
        stale=np.ones(nodes, np.bool_),
        gains=np.zeros(nodes, np.int64),
    )


def arrange(ordering: Ordering, order: Ints) -> None:
    """Start from `order`, in which required parents must precede their children."""
    ordering.order[:] = order
    ordering.place[order] = np.arange(len(order))
    ordering.stale[:] = True


@subkernel
def _count_late(place: Ints, node: int, parents: ParentSet) -> int:
    late = slot = 0
    while parents[slot] != NONE:
        late += place[parents[slot]] > place[node]
        slot += 1
    return late


@subkernel
def _note_losses(ordering: Ordering, lists: ParentLists, node: int, chosen: int) -> None:
    """For each chosen parent, find the next set that fits and does without it."""
    parents, swap_gain = lists.sets[node, chosen], ordering.swap_gain[node]
    unsettled = size = size_of(parents)
    for slot in range(size):
        swap_gain[parents[slot]] = IMPOSSIBLE
    for entry in range(chosen + 1, lists.length[node]):
        if unsettled == 0:
            return
        fallback = lists.sets[node, entry]
        if _count_late(ordering.place, node, fallback) == 0:
            for slot in range(size):
                if swap_gain[parents[slot]] == IMPOSSIBLE and not contains(fallback, parents[slot]):
                    swap_gain[parents[slot]] = lists.scores[node, entry] - ordering.scores[node]
                    unsettled -= 1


@kernel
def choose_parents(ordering: Ordering, lists: ParentLists, node: int) -> None:
    """Bring a stale node up to date."""
    place, swap_gain = ordering.place, ordering.swap_gain[node]
    for other in range(len(swap_gain)):
        swap_gain[other] = IMPOSSIBLE
    for chosen in range(lists.length[node]):
        parents = lists.sets[node, chosen]
        late = _count_late(place, node, parents)
        if late == 0:
            break
        if late == 1:
            slot = 0
            while place[parents[slot]] < place[node]:
                slot += 1
            swap_gain[parents[slot]] = max(swap_gain[parents[slot]], lists.scores[node, chosen])
    score = ordering.scores[node] = lists.scores[node, chosen]
    for other in range(len(swap_gain)):
        swap_gain[other] = max(swap_gain[other] - score, 0)
    copy_set(lists.sets[node, chosen], ordering.graph[node])
    _note_losses(ordering, lists, node, chosen)
    touch(lists, node, chosen)
    ordering.stale[node] = False


@kernel
def total_score(ordering: Ordering, lists: ParentLists) -> int:
    total = 0
    for node in range(len(ordering.order)):
        if ordering.stale[node]:
            choose_parents(ordering, lists, node)
        total += ordering.scores[node]
    return total
