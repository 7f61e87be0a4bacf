"""Move a node to another place in an ordering.

A move changes only one predecessor of each node that it passes, so the gain at every place is a
running sum of such changes.
"""

from distbn.graph.parent_sets import NONE
from distbn.jit import Floats, Ints, kernel, subkernel
from distbn.search.orderings.lists import ParentLists
from distbn.search.orderings.ordering import Ordering, choose_parents, entry_if_swapped, put
from distbn.search.orderings.places import WORST_LOSS, best_place, drawn_place
from distbn.search.rng import Rng, shuffle


@subkernel
def _gains_of_others(
    ordering: Ordering, lists: ParentLists, node: int, step: int, slack: int
) -> int:
    """Fill `gains` on one side with what the passed nodes gain. Returns the last useful place."""
    headroom = lists.scores[node, 0] - ordering.scores[node]
    place, total = ordering.place[node], 0
    while 0 <= place + step < len(ordering.order):
        other = ordering.order[place + step]
        if lists.mentions[node, other]:
            entry = ordering.if_passed[other] = entry_if_swapped(ordering, lists, other, node)
            if entry == NONE:
                break
            total += lists.scores[other, entry] - ordering.scores[other]
            if total + headroom < -slack:
                break
        place += step
        ordering.gains[place] = total
    return place


@subkernel
def _add_own_gains(ordering: Ordering, lists: ParentLists, node: int, last: int, slack: int) -> int:
    """Add the node's own gain to `gains`, from `last` down. Returns the first useful place."""
    here, most_for_others = ordering.place[node], ordering.gains[0]
    first = last + 1
    for entry in range(lists.length[node]):
        gain = lists.scores[node, entry] - ordering.scores[node]
        if first == 0 or gain + most_for_others < -slack:
            break
        if lists.signatures[node, entry] & ~ordering.up_to[first - 1]:
            continue
        parents, earliest, slot = lists.sets[node, entry], 0, 0
        while parents[slot] != NONE and earliest < first:
            place = ordering.place[parents[slot]]
            earliest, slot = max(earliest, place + (place < here)), slot + 1
        while first > earliest:
            first -= 1
            ordering.gains[first] += gain
    return first


@subkernel
def _move(ordering: Ordering, lists: ParentLists, node: int, target: int) -> None:
    here = ordering.place[node]
    step = 1 if target > here else -1
    for place in range(here, target, step):
        other = ordering.order[place] = ordering.order[place + step]
        if lists.mentions[node, other]:
            entry = ordering.chosen[other] = ordering.if_passed[other]
            ordering.scores[other] = lists.scores[other, entry]
    ordering.order[target] = node
    for place in range(min(here, target), max(here, target) + 1):
        put(ordering, ordering.order[place], place)
    choose_parents(ordering, lists, node)


@kernel
def move_nodes(
    ordering: Ordering, lists: ParentLists, nodes: Ints, temperatures: Floats, rng: Rng
) -> None:
    """At each temperature, shuffle `nodes` and move each to a place drawn by its gain.

    At zero, that is its best place.
    """
    for temperature in temperatures:
        slack, gains = int(WORST_LOSS * temperature), ordering.gains
        shuffle(rng, nodes)
        for node in nodes:
            gains[ordering.place[node]] = 0
            for step in (-1, 1):
                last = _gains_of_others(ordering, lists, node, step, slack)
            first = _add_own_gains(ordering, lists, node, last, slack)
            if temperature > 0:
                target = drawn_place(gains, first, last, temperature, rng)
            else:
                target = best_place(gains, first, last, rng)
            _move(ordering, lists, node, target)
