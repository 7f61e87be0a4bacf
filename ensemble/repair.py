"""Make a DAG of the arcs above the threshold, which may close cycles or exceed a parent limit."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from math import fsum

from ensemble.graphs import Arc, Rules


class Builder:
    """A graph that takes an arc only if it stays acyclic and within the rules."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._parents: defaultdict[int, set[int]] = defaultdict(set)
        for parent, child in rules.required:
            self._parents[child].add(parent)

    @property
    def arcs(self) -> list[Arc]:
        return sorted((parent, child) for child, some in self._parents.items() for parent in some)

    def add(self, arc: Arc) -> bool:
        """Whether the graph has the arc afterwards."""
        parent, child = arc
        family = self._parents[child] | {parent}
        allowed = self._rules.allows(arc) and self._rules.fits(child, family)
        if allowed and not self._descends(parent, child):
            self._parents[child] = family
        return parent in self._parents[child]

    def _descends(self, node: int, ancestor: int) -> bool:
        seen, front = {node}, {node}
        while front and ancestor not in seen:
            front = {parent for each in front for parent in self._parents[each]} - seen
            seen |= front
        return ancestor in seen


def orient(
    edges: Iterable[Arc], arcs: Iterable[Arc], rules: Rules, lead: Callable[[Arc], float]
) -> list[Arc]:
    """Direct `edges` so that beside the acyclic `arcs` they make no cycle and no new v-structure.

    As in Dor and Tarsi (1992), nodes are taken off as sinks, with their edges pointing into them.
    Where every sink would make a v-structure, the one that makes fewest is taken. Among equals, it
    is the one whose edges go least against their `lead`.
    """
    graph = _PartlyDirected(edges, arcs)

    def entry(node: int) -> tuple[int, float, int, int]:
        against = fsum(max(lead((node, each)), 0) for each in graph.undirected[node])
        return graph.new_v_structures(node), against, rules.rank[node], node

    sinks = [entry(node) for node in graph.adjacent if not graph.children[node]]
    heapify(sinks)
    directed: list[Arc] = []
    while sinks:
        sink = heappop(sinks)[-1]
        if sink in graph.adjacent:  # a node's costs only fall, so its stale entries pop later
            directed += [(neighbour, sink) for neighbour in graph.undirected[sink]]
            for neighbour in graph.remove(sink):
                if not graph.children[neighbour]:
                    heappush(sinks, entry(neighbour))
    return directed


class _PartlyDirected:
    def __init__(self, edges: Iterable[Arc], arcs: Iterable[Arc]) -> None:
        self.adjacent: defaultdict[int, set[int]] = defaultdict(set)
        self.undirected: defaultdict[int, set[int]] = defaultdict(set)
        self.children: defaultdict[int, set[int]] = defaultdict(set)
        for first, second in edges:
            self.undirected[first].add(second)
            self.undirected[second].add(first)
            self._join(first, second)
        for parent, child in arcs:
            self.children[parent].add(child)
            self._join(parent, child)

    def new_v_structures(self, sink: int) -> int:
        around, undirected = self.adjacent[sink], self.undirected[sink]
        return sum(len(around) - 1 - len(around & self.adjacent[each]) for each in undirected)

    def remove(self, node: int) -> set[int]:
        """Returns its neighbours."""
        neighbours = self.adjacent.pop(node)
        for neighbour in neighbours:
            for links in (self.adjacent, self.undirected, self.children):
                links[neighbour].discard(node)
        return neighbours

    def _join(self, first: int, second: int) -> None:
        self.adjacent[first].add(second)
        self.adjacent[second].add(first)
