"""Graphs as kernels see them: a row of parents for each node, sorted and padded with NONE.

Every row ends in at least one NONE, and equal sets are equal rows. Rows have WIDTH slots, which
one instruction compares or copies. Only in a problem with measurements may they have more.
"""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.jit import Ints, allocating_kernel, hot_kernel, inline_kernel, kernel
from distbn.limits import MAX_PARENTS

NONE = -1
WIDTH = MAX_PARENTS + 1

ParentSet = Annotated[NDArray[np.int16], types.int16[::1]]
ParentSets = Annotated[NDArray[np.int16], types.int16[:, ::1]]


def no_parents(*shape: int, width: int = WIDTH) -> NDArray[np.int16]:
    return np.full((*shape, width), NONE, np.int16)


def as_row(parents: Iterable[int]) -> ParentSet:
    listed = sorted(parents)
    return np.array(listed + [NONE] * max(WIDTH - len(listed), 1), np.int16)


def as_tuple(parents: ParentSet) -> tuple[int, ...]:
    listed = parents.tolist()
    return tuple(listed[: listed.index(NONE)])


@hot_kernel
def size_of(parents: ParentSet) -> int:
    size = 0
    while parents[size] != NONE:
        size += 1
    return size


@hot_kernel
def contains(parents: ParentSet, node: int) -> bool:
    found = False
    for slot in range(WIDTH):
        found |= parents[slot] == node
    slot = WIDTH - 1
    while slot + 1 < len(parents) and parents[slot] != NONE:
        slot += 1
        found |= parents[slot] == node
    return found


@inline_kernel
def same_set(first: ParentSet, second: ParentSet) -> bool:
    same = True
    for slot in range(WIDTH):
        same &= first[slot] == second[slot]
    slot = WIDTH - 1
    while slot + 1 < len(first) and same and first[slot] != NONE:
        slot += 1
        same = first[slot] == second[slot]
    return same


@inline_kernel
def copy_set(source: ParentSet, target: ParentSet) -> None:
    for slot in range(WIDTH):
        target[slot] = source[slot]
    slot = WIDTH - 1
    while slot + 1 < len(source) and source[slot] != NONE:
        slot += 1
        target[slot] = source[slot]
    while slot + 1 < len(target) and target[slot + 1] != NONE:
        slot += 1
        target[slot] = NONE


@kernel
def add_parent(parents: ParentSet, node: int) -> None:
    slot = size_of(parents)
    while slot > 0 and parents[slot - 1] > node:
        parents[slot] = parents[slot - 1]
        slot -= 1
    parents[slot] = node


@kernel
def drop_parent(parents: ParentSet, node: int) -> None:
    for slot in range(size_of(parents)):
        if parents[slot] >= node:
            parents[slot] = parents[slot + 1]


@allocating_kernel
def linearise(graph: ParentSets, preferred: Ints, order: Ints) -> bool:
    """Fill `order` with `preferred`, each node's ancestors pulled ahead of it. False on a cycle."""
    unseen, on_path, placed = 0, 1, 2
    mark = np.zeros(len(graph), np.int64)
    path = np.zeros(len(graph), np.int64)
    rank = np.zeros(len(graph), np.int64)
    for place in range(len(preferred)):
        rank[preferred[place]] = place
    filled = 0
    for start in preferred:
        path[0] = start
        depth = 0 if mark[start] == unseen else -1
        while depth >= 0:
            node = path[depth]
            mark[node] = on_path
            waiting = NONE
            for parent in graph[node, : size_of(graph[node])]:
                if mark[parent] == on_path:
                    return False
                if mark[parent] == unseen and (waiting == NONE or rank[parent] < rank[waiting]):
                    waiting = parent
            if waiting == NONE:
                mark[node] = placed
                order[filled] = node
                filled += 1
                depth -= 1
            else:
                depth += 1
                path[depth] = waiting
    return True
