"""How often each arc, ancestor and member of a Markov blanket occurs among many DAGs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.parent_sets import ParentSet, ParentSets, contains, linearise, size_of
from distbn.jit import FlagMatrix, IntMatrix, Ints, kernel, subkernel


class Frequencies(NamedTuple):
    """At [node, other], the weight of the DAGs in which `other` is such a relative of `node`."""

    compelled: IntMatrix  # a parent in every equivalent DAG
    reversible: IntMatrix  # a parent, but a child in some equivalent DAG
    ancestor: IntMatrix
    blanket: IntMatrix
    directed_path: IntMatrix  # an ancestor by compelled arcs alone


def count_relatives(graphs: NDArray[np.int16], weights: Ints, fixed: FlagMatrix) -> Frequencies:
    """`fixed` has at [child, parent] the arcs that an equivalent DAG must keep."""
    size = len(fixed)
    found = Frequencies(*np.zeros((len(Frequencies._fields), size, size), np.int64))
    nodes, order, every_arc = np.arange(size), np.arange(size), np.ones_like(fixed)
    compelled, marks = np.zeros_like(fixed), np.zeros_like(fixed)
    for graph, weight in zip(graphs, weights.tolist(), strict=True):
        if not linearise(graph, nodes, order):
            raise RuntimeError("A bug in distbn: a sampled graph has a cycle.")
        _add_classes(found, graph, order, weight, fixed, compelled)
        _add_ancestors(found.ancestor, graph, order, weight, every_arc, marks)
        _add_ancestors(found.directed_path, graph, order, weight, compelled, marks)
        _add_blankets(found.blanket, graph, weight, marks)
    return found


@subkernel
def _adjacent(graph: ParentSets, first: int, second: int) -> bool:
    return contains(graph[first], second) or contains(graph[second], first)


@subkernel
def _in_v_structure(graph: ParentSets, family: ParentSet, parent: int) -> bool:
    found = False
    for other in family:
        found |= other != parent and not _adjacent(graph, parent, other)
    return found


@subkernel
def _forced(graph: ParentSets, compelled: FlagMatrix, parent: int, child: int) -> bool:
    """Meek's four rules, as in `equivalence.py`."""
    family = graph[child, : size_of(graph[child])]
    for source in graph[parent, : size_of(graph[parent])]:
        if compelled[parent, source] and not contains(graph[child], source):
            return True
    for other in family:
        if not compelled[child, other]:
            continue
        if contains(graph[other], parent) and (
            compelled[other, parent] or _in_v_structure(graph, family, other)
        ):
            return True
        for source in graph[other, : size_of(graph[other])]:
            apart = compelled[other, source] and not contains(graph[child], source)
            if apart and _adjacent(graph, source, parent):
                return True
    return False


@kernel
def _add_classes(
    found: Frequencies,
    graph: ParentSets,
    order: Ints,
    weight: int,
    fixed: FlagMatrix,
    compelled: FlagMatrix,
) -> None:
    """Sets `compelled` at the graph's arcs. Elsewhere it means nothing, and is not read."""
    for child in order:
        family = graph[child, : size_of(graph[child])]
        for parent in family:
            compelled[child, parent] = fixed[child, parent] or _in_v_structure(
                graph, family, parent
            )
        changed = True
        while changed:
            changed = False
            for parent in family:
                if not compelled[child, parent] and _forced(graph, compelled, parent, child):
                    compelled[child, parent] = changed = True
        for parent in family:
            counts = found.compelled if compelled[child, parent] else found.reversible
            counts[child, parent] += weight


@kernel
def _add_ancestors(
    counts: IntMatrix,
    graph: ParentSets,
    order: Ints,
    weight: int,
    followed: FlagMatrix,
    marks: FlagMatrix,
) -> None:
    for node in order:
        for other in range(len(graph)):
            marks[node, other] = False
        for parent in graph[node, : size_of(graph[node])]:
            if followed[node, parent]:
                marks[node, parent] = True
                for other in range(len(graph)):
                    marks[node, other] |= marks[parent, other]
        for other in range(len(graph)):
            counts[node, other] += weight * marks[node, other]


@kernel
def _add_blankets(counts: IntMatrix, graph: ParentSets, weight: int, marks: FlagMatrix) -> None:
    """Two nodes may share several families. The first pass marks a pair, the second counts it."""
    for marking in (True, False):
        for child in range(len(graph)):
            size = size_of(graph[child])
            for slot in range(size):
                for later in range(slot + 1, size + 1):
                    first, second = (
                        graph[child, slot],
                        graph[child, later] if later < size else child,
                    )
                    if not marking and marks[first, second]:
                        counts[first, second] += weight
                        counts[second, first] += weight
                    marks[first, second] = marks[second, first] = marking
