"""For each node, the good parent sets found so far, best first.

A set that scores no better than one of its subsets could never be chosen, and is not kept. So
each list ends with the node's required parents, which fit every ordering that the search visits.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import (
    NONE,
    WIDTH,
    ParentSet,
    ParentSets,
    contains,
    copy_set,
    size_of,
)
from distbn.jit import WORD, FlagMatrix, Flags, IntMatrix, Ints, kernel, subkernel
from distbn.search.problem import Candidate

ENTRIES_IN_ALL = 1 << 18
FEWEST_ENTRIES, MOST_ENTRIES = 64, 768


class ParentLists(NamedTuple):
    sets: Annotated[NDArray[np.int16], types.int16[:, :, ::1]]  # [node, entry]
    scores: IntMatrix
    signatures: IntMatrix  # the `bit_of` each parent: one word rules out most sets
    added_at: IntMatrix  # on the clock; a full list drops those older than their mean
    length: Ints
    mentions: FlagMatrix  # [parent, node]: whether a set of the node's may hold that parent
    changed: Flags  # the lists that `revert` has to copy
    clock: Ints  # one number: how many sets were added


class Families(NamedTuple):
    """Some nodes, each with a parent set and its score."""

    nodes: Ints
    sets: ParentSets
    scores: Ints


def make_lists(start: Candidate) -> ParentLists:
    nodes = len(start.graph)
    shape = nodes, min(max(ENTRIES_IN_ALL // nodes, FEWEST_ENTRIES), MOST_ENTRIES)
    lists = ParentLists(
        sets=np.zeros((*shape, WIDTH), np.int16),
        scores=np.zeros(shape, np.int64),
        signatures=np.zeros(shape, np.int64),
        added_at=np.zeros(shape, np.int64),
        length=np.zeros(nodes, np.int64),
        mentions=np.zeros((nodes, nodes), np.bool_),
        changed=np.zeros(nodes, np.bool_),
        clock=np.zeros(1, np.int64),
    )
    offer_graph(lists, start)
    return lists


def offer_graph(lists: ParentLists, candidate: Candidate) -> None:
    offer_families(lists, Families(np.arange(len(candidate.graph)), *candidate))


def added_since(lists: ParentLists, original: ParentLists) -> Families:
    """The sets that `lists` has gained since it was reverted to `original`."""
    changed = np.flatnonzero(lists.changed)
    in_use = np.arange(lists.length.max()) < lists.length[changed, None]
    rows, entries = np.nonzero(
        in_use & (lists.added_at[changed, : in_use.shape[1]] > original.clock)
    )
    nodes = changed[rows]
    return Families(nodes, lists.sets[nodes, entries], lists.scores[nodes, entries])


@subkernel
def bit_of(node: int) -> int:
    return 1 << (node & WORD - 1)


@subkernel
def _is_subset(small: ParentSet, large: ParentSet) -> bool:
    slot = 0
    while small[slot] != NONE and contains(large, small[slot]):
        slot += 1
    return small[slot] == NONE


@subkernel
def _copy_entry(source: ParentLists, node: int, entry: int, target: ParentLists, to: int) -> None:
    copy_set(source.sets[node, entry], target.sets[node, to])
    target.scores[node, to] = source.scores[node, entry]
    target.signatures[node, to] = source.signatures[node, entry]
    target.added_at[node, to] = source.added_at[node, entry]


@subkernel
def _make_room(
    lists: ParentLists, node: int, parents: ParentSet, score: int, signature: int
) -> None:
    """Remove the new set's supersets that score no better and, if full, the older inner entries."""
    length, too_old, supersets = lists.length[node], NONE, 0
    for entry in range(length):
        supersets += (signature & ~lists.signatures[node, entry] == 0) & (
            lists.scores[node, entry] <= score
        )
    if length == lists.scores.shape[1]:
        too_old = 0
        for entry in range(1, length - 1):
            too_old += lists.added_at[node, entry]
        too_old //= length - 2
    elif supersets == 0:
        return
    kept = 0
    for entry in range(length):
        dominated = (
            signature & ~lists.signatures[node, entry] == 0
            and lists.scores[node, entry] <= score
            and _is_subset(parents, lists.sets[node, entry])
        )
        old = 0 < entry < length - 1 and lists.added_at[node, entry] <= too_old
        if not (dominated or old):
            if kept != entry:
                _copy_entry(lists, node, entry, lists, kept)
            kept += 1
    lists.length[node] = kept


@subkernel
def _shift(words: Ints) -> None:
    for place in range(len(words) - 1, 0, -1):
        words[place] = words[place - 1]


@subkernel
def offer(lists: ParentLists, node: int, parents: ParentSet, score: int) -> bool:
    """Add a set to the node's list, unless it or a subset that scores as well is there."""
    signature = 0
    for slot in range(size_of(parents)):
        signature |= bit_of(parents[slot])
    for entry in range(lists.length[node]):
        if lists.scores[node, entry] < score:
            break
        within = lists.signatures[node, entry] & ~signature == 0
        if within and _is_subset(lists.sets[node, entry], parents):
            return False
    _make_room(lists, node, parents, score, signature)
    entry, length = 0, lists.length[node]
    for other in lists.scores[node, :length]:
        entry += other >= score
    for words in (lists.scores, lists.signatures, lists.added_at):
        _shift(words[node, entry : length + 1])
    sets = lists.sets[node]
    for later in range(length, entry, -1):
        copy_set(sets[later - 1], sets[later])
    lists.clock[0] += 1
    copy_set(parents, lists.sets[node, entry])
    lists.scores[node, entry], lists.signatures[node, entry] = score, signature
    lists.added_at[node, entry], lists.changed[node] = lists.clock[0], True
    lists.length[node] += 1
    for slot in range(size_of(parents)):
        lists.mentions[parents[slot], node] = True
    return True


@kernel
def offer_families(lists: ParentLists, families: Families) -> None:
    for each, node in enumerate(families.nodes):
        offer(lists, node, families.sets[each], families.scores[each])


@kernel
def revert(lists: ParentLists, original: ParentLists) -> None:
    """Make `lists` equal to `original` again. The two must have one array of `mentions`."""
    for node in range(len(lists.length)):
        if lists.changed[node] or original.changed[node]:
            for entry in range(original.length[node]):
                _copy_entry(original, node, entry, lists, entry)
            lists.length[node] = original.length[node]
            lists.changed[node] = original.changed[node] = False
    lists.clock[0] = original.clock[0]
