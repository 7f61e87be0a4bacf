"""For each node, the good parent sets found so far, best first.

A set that scores no better than one of its subsets could never be chosen, and is not kept. So
each list ends with the node's required parents, which fit every ordering that the search visits.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, WIDTH, ParentSet, contains, copy_set, size_of
from distbn.jit import FlagMatrix, IntMatrix, Ints, inline_kernel, kernel, subkernel
from distbn.search.problem import Candidate

ENTRIES_IN_ALL = 1 << 17
FEWEST_ENTRIES, MOST_ENTRIES = 64, 2048


class ParentLists(NamedTuple):
    sets: Annotated[NDArray[np.int16], types.int16[:, :, ::1]]  # [node, entry]
    scores: IntMatrix
    last_used: IntMatrix  # a full list drops its least recently used entry
    length: Ints
    mentions: FlagMatrix  # [parent, node]: whether a set of the node's may hold that parent
    clock: Ints

    def arrays(self) -> dict[str, NDArray[Any]]:
        """By their names in a checkpoint."""
        names = "sets", "scores", "last_used", "length", "mentions", "clock"
        return dict(zip(names, self, strict=True))


def make_lists(start: Candidate) -> ParentLists:
    nodes = len(start.graph)
    capacity = min(max(ENTRIES_IN_ALL // nodes, FEWEST_ENTRIES), MOST_ENTRIES)
    lists = ParentLists(
        sets=np.zeros((nodes, capacity, WIDTH), np.int16),
        scores=np.zeros((nodes, capacity), np.int64),
        last_used=np.zeros((nodes, capacity), np.int64),
        length=np.zeros(nodes, np.int64),
        mentions=np.zeros((nodes, nodes), np.bool_),
        clock=np.zeros(1, np.int64),
    )
    offer_graph(lists, start)
    return lists


@inline_kernel
def touch(lists: ParentLists, node: int, entry: int) -> None:
    lists.clock[0] += 1
    lists.last_used[node, entry] = lists.clock[0]


@subkernel
def _is_subset(small: ParentSet, large: ParentSet) -> bool:
    slot = 0
    while small[slot] != NONE and contains(large, small[slot]):
        slot += 1
    return small[slot] == NONE


@subkernel
def _move_entry(lists: ParentLists, node: int, source: int, target: int) -> None:
    copy_set(lists.sets[node, source], lists.sets[node, target])
    lists.scores[node, target] = lists.scores[node, source]
    lists.last_used[node, target] = lists.last_used[node, source]


@subkernel
def _make_room(lists: ParentLists, node: int, parents: ParentSet, score: int) -> None:
    """Remove the new set's supersets that score no better and, if full, the oldest entry."""
    length, oldest = lists.length[node], NONE
    if length == lists.scores.shape[1]:
        oldest = 0
        for entry in range(length - 1):
            if lists.last_used[node, entry] < lists.last_used[node, oldest]:
                oldest = entry
    kept = 0
    for entry in range(length):
        dominated = lists.scores[node, entry] <= score and _is_subset(
            parents, lists.sets[node, entry]
        )
        if not dominated and entry != oldest:
            if kept != entry:
                _move_entry(lists, node, entry, kept)
            kept += 1
    lists.length[node] = kept


@kernel
def offer(lists: ParentLists, node: int, parents: ParentSet, score: int) -> bool:
    """Add a set to the node's list, unless it or a subset that scores as well is there."""
    for entry in range(lists.length[node]):
        if lists.scores[node, entry] < score:
            break
        if _is_subset(lists.sets[node, entry], parents):
            return False
    _make_room(lists, node, parents, score)
    entry = lists.length[node]
    while entry > 0 and lists.scores[node, entry - 1] < score:
        _move_entry(lists, node, entry - 1, entry)
        entry -= 1
    copy_set(parents, lists.sets[node, entry])
    lists.scores[node, entry] = score
    lists.length[node] += 1
    touch(lists, node, entry)
    for slot in range(size_of(parents)):
        lists.mentions[parents[slot], node] = True
    return True


@kernel
def offer_graph(lists: ParentLists, candidate: Candidate) -> None:
    for node in range(len(candidate.graph)):
        offer(lists, node, candidate.graph[node], candidate.scores[node])
