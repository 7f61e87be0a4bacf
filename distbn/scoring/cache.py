"""The keys of a fixed-size cache of families. A cache only saves time: it changes no result."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, WIDTH, ParentSet, ParentSets, copy_set, same_set, size_of
from distbn.jit import Ints, inline_kernel


class FamilyKeys(NamedTuple):
    """Which family each slot holds. A new family evicts the one in its slot."""

    node: Ints  # plus one, so that untouched memory reads as empty
    parents: ParentSets


def make_keys(slots: int) -> FamilyKeys:
    """Keys for the largest power of two within `slots`."""
    slots = 1 << (slots.bit_length() - 1)
    return FamilyKeys(np.zeros(slots, np.int64), np.zeros((slots, WIDTH), np.int16))


@inline_kernel
def slot_for(keys: FamilyKeys, node: int, parents: ParentSet) -> int:
    multiplier = np.uint64(0x9E3779B97F4A7C15)
    mixed = np.uint64(node + 1) * multiplier
    for place in range(size_of(parents)):
        mixed = (mixed ^ mixed >> np.uint64(29)) + np.uint64(parents[place] - NONE)
        mixed *= multiplier
    return int(np.int64(mixed >> np.uint64(33))) & (len(keys.node) - 1)


@inline_kernel
def claim(keys: FamilyKeys, slot: int, node: int, parents: ParentSet) -> bool:
    """Give `slot` to this family. True if it was another's, so that its value must be computed."""
    if keys.node[slot] == node + 1 and same_set(keys.parents[slot], parents):
        return False
    keys.node[slot] = node + 1
    copy_set(parents, keys.parents[slot])
    return True
