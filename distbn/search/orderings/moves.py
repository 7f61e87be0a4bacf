"""Move a node to another place in an ordering.

A move changes only one predecessor of each node that it passes, so the gain at every place
follows from one table of such changes.
"""

import math

from distbn.graph.parent_sets import size_of
from distbn.jit import Ints, kernel, subkernel
from distbn.search.orderings.lists import ParentLists
from distbn.search.orderings.ordering import Ordering, choose_parents
from distbn.search.rng import Rng, below, uniform

WORST_LOSS = 8
"""In multiples of the temperature. A move that loses more is too unlikely to consider."""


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
            if ordering.stale[other]:
                choose_parents(ordering, lists, other)
            total += ordering.swap_gain[other, node]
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
        if gain + most_for_others < -slack:
            break
        parents, earliest = lists.sets[node, entry], 0
        for slot in range(size_of(parents)):
            place = ordering.place[parents[slot]]
            earliest = max(earliest, place + (place < here))
        while first > earliest:
            first -= 1
            ordering.gains[first] += gain
    return first


@subkernel
def _best_place(gains: Ints, first: int, last: int, rng: Rng) -> int:
    """Ties are drawn at random, so the search drifts between equally good orderings."""
    best = ties = 0
    for place in range(first, last + 1):
        best = max(best, gains[place])
    for place in range(first, last + 1):
        ties += gains[place] == best
    place, skip = first, below(rng, ties)
    while gains[place] != best or skip > 0:
        skip -= gains[place] == best
        place += 1
    return place


@subkernel
def _drawn_place(gains: Ints, first: int, last: int, temperature: float, rng: Rng) -> int:
    """Draw a run of equal gains with odds exp(gain / temperature), then a place in it."""
    highest, drawn, start = -math.inf, first, first
    for end in range(first + 1, last + 2):
        if end > last or gains[end] != gains[start]:
            with_noise = gains[start] - temperature * math.log(-math.log(uniform(rng)))  # Gumbel's
            if with_noise > highest:
                highest, drawn = with_noise, start + below(rng, end - start)
            start = end
    return drawn


@subkernel
def _move(ordering: Ordering, lists: ParentLists, node: int, target: int) -> None:
    step = 1 if target > ordering.place[node] else -1
    for place in range(ordering.place[node], target, step):
        other = ordering.order[place] = ordering.order[place + step]
        ordering.place[other] = place
        ordering.stale[other] |= lists.mentions[node, other]
        ordering.stale[node] |= lists.mentions[other, node]
    ordering.order[target] = node
    ordering.place[node] = target


@kernel
def move_nodes(
    ordering: Ordering, lists: ParentLists, nodes: Ints, temperature: float, rng: Rng
) -> None:
    """Move each of `nodes` in turn: to its best place or, above zero, to one drawn by its gain."""
    slack, gains = int(WORST_LOSS * temperature), ordering.gains
    for node in nodes:
        if ordering.stale[node]:
            choose_parents(ordering, lists, node)
        gains[ordering.place[node]] = 0
        _gains_of_others(ordering, lists, node, -1, slack)
        last = _gains_of_others(ordering, lists, node, 1, slack)
        first = _add_own_gains(ordering, lists, node, last, slack)
        if temperature > 0:
            _move(ordering, lists, node, _drawn_place(gains, first, last, temperature, rng))
        else:
            _move(ordering, lists, node, _best_place(gains, first, last, rng))
