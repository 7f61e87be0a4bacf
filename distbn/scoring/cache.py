"""The keys of a fixed-size cache of families. A cache only saves time: it changes no result."""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, WIDTH, ParentSet, ParentSets, copy_set, same_set, size_of
from distbn.jit import Ints, inline_kernel


class FamilyKeys(NamedTuple):
    """Which family each slot holds. A new family evicts the one with the same hash.

    Slots are handed out in turn, so that a short search touches little memory.
    """

    slot_of_hash: Annotated[NDArray[np.int32], types.int32[::1]]  # plus one
    used: Ints  # one number: the slots handed out
    node: Ints  # plus one, so that untouched memory reads as empty
    parents: ParentSets


def make_keys(slots: int, width: int = WIDTH) -> FamilyKeys:
    """Keys for the largest power of two within `slots`."""
    slots = 1 << (slots.bit_length() - 1)
    return FamilyKeys(
        slot_of_hash=np.zeros(slots, np.int32),
        used=np.zeros(1, np.int64),
        node=np.zeros(slots, np.int64),
        parents=np.zeros((slots, width), np.int16),
    )


@inline_kernel
def slot_for(keys: FamilyKeys, node: int, parents: ParentSet) -> int:
    multiplier = np.uint64(0x9E3779B97F4A7C15)
    mixed = np.uint64(node + 1) * multiplier
    for place in range(size_of(parents)):
        mixed = (mixed ^ mixed >> np.uint64(29)) + np.uint64(parents[place] - NONE)
        mixed *= multiplier
    hashed = int(np.int64(mixed >> np.uint64(33))) & (len(keys.node) - 1)
    if keys.slot_of_hash[hashed] == 0:
        keys.used[0] += 1
        keys.slot_of_hash[hashed] = keys.used[0]
    return int(keys.slot_of_hash[hashed]) - 1


@inline_kernel
def claim(keys: FamilyKeys, slot: int, node: int, parents: ParentSet) -> bool:
    """Give `slot` to this family. True if it was another's, so that its value must be computed."""
    if keys.node[slot] == node + 1 and same_set(keys.parents[slot], parents):
        return False
    keys.node[slot] = node + 1
    copy_set(parents, keys.parents[slot])
    return True
