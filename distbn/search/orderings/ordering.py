"""An ordering, and the best network that the lists hold for it.

Each node takes the first set in its list whose parents all precede it (Teyssier and Koller 2005).
"""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, contains
from distbn.jit import Ints, kernel, subkernel
from distbn.search.orderings.lists import ParentLists, bit_of
from distbn.search.problem import Candidate


class Ordering(NamedTuple):
    order: Ints
    place: Ints  # the inverse of `order`
    up_to: Ints  # for each place, the signature of the nodes up to and including it
    chosen: Ints  # each node's entry in its list
    scores: Ints
    gains: Ints  # scratch: of the node being moved, at each place
    if_passed: Ints  # scratch: each node's entry if the node being moved passes it


def make_ordering(nodes: int) -> Ordering:
    return Ordering(*(np.arange(nodes) for _ in Ordering._fields))


def network_of(ordering: Ordering, lists: ParentLists) -> Candidate:
    nodes = np.arange(len(ordering.order))
    return Candidate(lists.sets[nodes, ordering.chosen], ordering.scores.copy())


@subkernel
def _precede(place: Ints, parents: ParentSet, node: int, but: int) -> bool:
    """Whether all of `parents`, but one, precede the node."""
    slot = 0
    while parents[slot] != NONE and (place[parents[slot]] < place[node] or parents[slot] == but):
        slot += 1
    return parents[slot] == NONE


@subkernel
def choose_parents(ordering: Ordering, lists: ParentLists, node: int) -> None:
    """Bring a node up to date, after it has moved or its list has changed."""
    entry, later = 0, ~ordering.up_to[ordering.place[node]]
    sets, signatures = lists.sets[node], lists.signatures[node]
    while signatures[entry] & later or not _precede(ordering.place, sets[entry], node, node):
        entry += 1
    ordering.chosen[node], ordering.scores[node] = entry, lists.scores[node, entry]


@subkernel
def entry_if_swapped(ordering: Ordering, lists: ParentLists, node: int, other: int) -> int:
    """What the node would choose if only it and `other` changed their order. NONE if nothing."""
    place, chosen, bit = ordering.place, ordering.chosen[node], bit_of(other)
    sets, signatures = lists.sets[node], lists.signatures[node]
    later = ~ordering.up_to[place[node]]
    if place[other] > place[node]:
        for entry in range(chosen):
            likely = signatures[entry] & (later | bit) == bit
            if likely and _precede(place, sets[entry], node, other):
                return entry
        return chosen
    if not (signatures[chosen] & bit and contains(sets[chosen], other)):
        return chosen
    for entry in range(chosen + 1, lists.length[node]):
        likely = signatures[entry] & later == 0
        if likely and _precede(place, sets[entry], node, node) and not contains(sets[entry], other):
            return entry
    return NONE


@subkernel
def put(ordering: Ordering, node: int, place: int) -> None:
    """All earlier places must be up to date."""
    ordering.order[place], ordering.place[node] = node, place
    ordering.up_to[place] = bit_of(node) | (ordering.up_to[place - 1] if place else 0)


@kernel
def arrange(ordering: Ordering, lists: ParentLists, order: Ints) -> None:
    """Start from `order`, in which required parents must precede their children."""
    for place, node in enumerate(order):
        put(ordering, node, place)
    for node in order:
        choose_parents(ordering, lists, node)
