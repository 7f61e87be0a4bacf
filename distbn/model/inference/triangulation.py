"""Choosing an order of elimination by weighted min-fill, with each variable's fill kept current."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.jit import FlagMatrix, Flags, Floats, Ints, inline_kernel, subkernel
from distbn.model.inference.buckets import NONE, Tables


class MoralGraph(NamedTuple):
    """Joins the unknown variables that share a factor. It is empty between uses."""

    joined: FlagMatrix
    neighbours: Annotated[NDArray[np.int32], types.int32[:, ::1]]
    degree: Ints
    fill: Ints  # over the pairs of neighbours that are not joined, the product of their arities
    bias: Floats  # multiplies the fill, so that other orders can be tried


def make_graph(variables: int) -> MoralGraph:
    return MoralGraph(
        joined=np.zeros((variables, variables), np.bool_),
        neighbours=np.zeros((variables, variables), np.int32),
        degree=np.zeros(variables, np.int64),
        fill=np.zeros(variables, np.int64),
        bias=np.ones(variables),
    )


@subkernel
def _join(graph: MoralGraph, arity: Ints, one: int, other: int) -> None:
    for end, far in ((one, other), (other, one)):
        for neighbour in graph.neighbours[end, : graph.degree[end]]:
            if not graph.joined[far, neighbour]:
                graph.fill[end] += arity[neighbour] * arity[far]
            elif end == one:
                graph.fill[neighbour] -= arity[one] * arity[other]
    for end, far in ((one, other), (other, one)):
        graph.joined[end, far], graph.neighbours[end, graph.degree[end]] = True, far
        graph.degree[end] += 1


@inline_kernel
def _join_family(graph: MoralGraph, arity: Ints, family: Ints, unknown: Flags) -> None:
    slot = 0
    while family[slot] != NONE:
        for earlier in family[:slot]:
            one = family[slot]
            if unknown[one] and unknown[earlier] and not graph.joined[one, earlier]:
                _join(graph, arity, one, earlier)
        slot += 1


@inline_kernel
def _remove(graph: MoralGraph, arity: Ints, variable: int) -> float:
    """Join its neighbours and take it out. Returns the cells of its message."""
    around, cells = graph.neighbours[variable, : graph.degree[variable]], 1.0
    for slot in range(len(around) if graph.fill[variable] else 0):
        for earlier in around[:slot]:
            if not graph.joined[around[slot], earlier]:
                _join(graph, arity, around[slot], earlier)
    for one in around:
        cells, kept = cells * arity[one], 0
        for other in graph.neighbours[one, : graph.degree[one]]:
            if other != variable:
                graph.neighbours[one, kept], kept = other, kept + 1
                if not graph.joined[variable, other]:
                    graph.fill[one] -= arity[other] * arity[variable]
        graph.degree[one] = kept
    return cells


@inline_kernel
def _forget(graph: MoralGraph, variable: int) -> None:
    for other in graph.neighbours[variable, : graph.degree[variable]]:
        graph.joined[variable, other] = graph.joined[other, variable] = False
    graph.degree[variable] = graph.fill[variable] = 0


@inline_kernel
def _cheapest(graph: MoralGraph, order: Ints, start: int, end: int) -> int:
    best, least = start, math.inf
    for place in range(start, end):
        cost = graph.fill[order[place]] * graph.bias[order[place]]
        if cost < least:
            best, least = place, cost
            if cost == 0:
                break
    return best


@subkernel
def triangulate(
    tables: Tables, graph: MoralGraph, unknown: Flags, skipped: Flags, free: int, limit: float
) -> float:
    """Rearrange the first `free` variables of the order. The other unknown ones follow them.

    Returns the cells of their messages, and gives up once those pass `limit`.
    """
    for table in range(len(skipped)):
        if not skipped[table]:
            _join_family(graph, tables.arity, tables.families[table], unknown)
    order, cells = tables.order, 0.0
    for place in range(free):
        if cells <= limit:
            best = _cheapest(graph, order, place, free)
            order[place], order[best] = order[best], order[place]
            cells += _remove(graph, tables.arity, order[place])
            _forget(graph, order[place])
        tables.rank[order[place]] = place
    for variable in range(len(unknown)):
        if unknown[variable]:
            _forget(graph, variable)
    return cells
