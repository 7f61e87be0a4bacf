"""The networks that no other beats on both MDL and a second cost, such as their errors."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import ParentSets, copy_set, no_parents
from distbn.jit import Ints, inline_kernel, kernel, subkernel

REFERENCE = 1.1
"""Where hypervolume is measured from, with both objectives scaled to run from 0 to 1."""


class Point(NamedTuple):
    """Lower is better in both."""

    mdl: int
    cost: int


class Archive(NamedTuple):
    """Sorted by rising MDL, and so by falling cost. The last place is always free."""

    graphs: Annotated[NDArray[np.int16], types.int16[:, :, ::1]]
    mdls: Ints
    costs: Ints
    size: Ints  # one number

    def arrays(self) -> dict[str, NDArray[Any]]:
        """By their names in a checkpoint."""
        return {"graphs": self.graphs, "mdls": self.mdls, "costs": self.costs, "size": self.size}

    def members(self) -> "Archive":
        """A copy without the free places."""
        size = self.size[0]
        graphs, mdls, costs = self.graphs[:size], self.mdls[:size], self.costs[:size]
        return Archive(graphs.copy(), mdls.copy(), costs.copy(), self.size.copy())


def make_archive(capacity: int, nodes: int) -> Archive:
    mdls, costs = np.zeros((2, capacity + 1), np.int64)
    return Archive(no_parents(capacity + 1, nodes), mdls, costs, np.zeros(1, np.int64))


@inline_kernel
def dominates(first: Point, second: Point) -> bool:
    return first != second and first.mdl <= second.mdl and first.cost <= second.cost


@subkernel
def contribution(archive: Archive, member: int) -> float:
    """The hypervolume that would be lost without this member."""
    mdls, costs, last = archive.mdls, archive.costs, archive.size[0] - 1
    width = height = REFERENCE - 1
    if member < last:
        width = (mdls[member + 1] - mdls[member]) / (mdls[last] - mdls[0])
    if member > 0:
        height = (costs[member - 1] - costs[member]) / (costs[0] - costs[last])
    return width * height


@subkernel
def contribution_at(archive: Archive, point: Point) -> float:
    """The contribution of the member at this point, or 0 if there is none."""
    for member in range(archive.size[0]):
        if Point(archive.mdls[member], archive.costs[member]) == point:
            return contribution(archive, member)
    return 0.0


@subkernel
def greatest_contributor(archive: Archive) -> int:
    greatest = 0
    for member in range(archive.size[0]):
        if contribution(archive, member) > contribution(archive, greatest):
            greatest = member
    return greatest


@kernel
def put(archive: Archive, place: int, graph: ParentSets, point: Point) -> None:
    for node in range(len(graph)):
        copy_set(graph[node], archive.graphs[place, node])
    archive.mdls[place], archive.costs[place] = point


@subkernel
def _shift_tail(archive: Archive, start: int, new_start: int) -> None:
    count = archive.size[0] - start
    for step in range(count if new_start != start else 0):
        offset = step if new_start < start else count - 1 - step
        point = Point(archive.mdls[start + offset], archive.costs[start + offset])
        put(archive, new_start + offset, archive.graphs[start + offset], point)
    archive.size[0] = new_start + count


@subkernel
def _drop_least_contributor(archive: Archive) -> None:
    """The two ends stay."""
    least = 1
    for member in range(2, archive.size[0] - 1):
        if contribution(archive, member) < contribution(archive, least):
            least = member
    _shift_tail(archive, least + 1, least)


@kernel
def offer(archive: Archive, graph: ParentSets, point: Point) -> bool:
    """Add a network, unless a member is as good in both objectives. Remove those it dominates."""
    place, size = 0, archive.size[0]
    while place < size and archive.mdls[place] <= point.mdl:
        if archive.costs[place] <= point.cost:
            return False
        place += 1
    beaten_until = place
    while beaten_until < size and archive.costs[beaten_until] >= point.cost:
        beaten_until += 1
    if place > 0 and archive.mdls[place - 1] == point.mdl:
        place -= 1
    _shift_tail(archive, beaten_until, place + 1)
    put(archive, place, graph, point)
    if archive.size[0] == len(archive.mdls):
        _drop_least_contributor(archive)
    return True
