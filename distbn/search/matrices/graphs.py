"""A population of adjacency matrices, and conversion to and from parent sets."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, WIDTH, ParentSets, no_parents
from distbn.jit import FlagMatrix, Ints, kernel, subkernel

Matrices = Annotated[NDArray[np.bool_], types.boolean[:, :, ::1]]


class Graphs(NamedTuple):
    arcs: Matrices  # [member, child, parent]
    totals: Ints

    def arrays(self) -> dict[str, NDArray[Any]]:
        """By their names in a checkpoint."""
        return {"arcs": self.arcs, "totals": self.totals}

    def part(self, members: slice | Ints) -> "Graphs":
        """A view for a slice, and a copy for a list of members."""
        return Graphs(self.arcs[members], self.totals[members])

    def put(self, members: slice | Ints | int, others: "Graphs") -> None:
        self.arcs[members], self.totals[members] = others

    def ranking(self) -> Ints:
        """The members, best first."""
        return np.argsort(-self.totals, kind="stable")


def joined(*parts: Graphs) -> Graphs:
    arcs, totals = zip(*parts, strict=True)
    return Graphs(np.concatenate(arcs), np.concatenate(totals))


@kernel
def pack(arcs: FlagMatrix, graph: ParentSets) -> None:
    """No node may have more parents than a row of `graph` holds."""
    for child in range(len(arcs)):
        size = 0
        for parent in range(len(arcs)):
            graph[child, size] = parent
            size += arcs[child, parent]
        for slot in range(size, graph.shape[1]):
            graph[child, slot] = NONE


def as_parent_sets(arcs: FlagMatrix, width: int = WIDTH) -> ParentSets:
    graph = no_parents(len(arcs), width=width)
    pack(arcs, graph)
    return graph


def as_matrix(graph: ParentSets) -> FlagMatrix:
    arcs = np.zeros((len(graph), len(graph)), bool)
    children, slots = np.nonzero(graph != NONE)
    arcs[children, graph[children, slots]] = True
    return arcs


@subkernel
def copy_matrix(source: FlagMatrix, target: FlagMatrix) -> None:
    for child in range(len(source)):
        theirs, ours = source[child], target[child]
        for parent in range(len(theirs)):
            ours[parent] = theirs[parent]


@subkernel
def copy_member(source: Graphs, original: int, target: Graphs, copy: int) -> None:
    copy_matrix(source.arcs[original], target.arcs[copy])
    target.totals[copy] = source.totals[original]
