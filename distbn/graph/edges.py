"""A graph as a user gives it: perhaps with a cycle, or with edges that are not arcs."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Arc, Dag
from distbn.limits import MAX_VARIABLES

_log = logging.getLogger("distbn")


@dataclass
class Edges:
    nodes: set[str] = field(default_factory=set)
    arcs: set[Arc] = field(default_factory=set)
    undirected: set[Arc] = field(default_factory=set)
    bidirected: set[Arc] = field(default_factory=set)
    """Each stands for a common cause that is not among the nodes."""
    latent: set[str] = field(default_factory=set)
    """The nodes that are marked as never observed."""
    complete: bool = True
    """Whether `nodes` has those without edges too. A list of arcs does not."""
    is_class: bool = False
    """Whether the source says that it is an equivalence class, for which any member may stand."""

    def join(self, first: str, mark: str, second: str) -> None:
        """By "->", "<-", "--" or "<->"."""
        self.nodes |= {first, second}
        if mark in ("->", "<-"):
            self.arcs.add((first, second) if mark == "->" else (second, first))
        else:
            edges = self.undirected if mark == "--" else self.bidirected
            edges.add((min(first, second), max(first, second)))

    def add(self, arc: Arc) -> None:
        """This also directs an undirected edge."""
        if arc in self.arcs:
            raise InputError(f"Cannot add {_arrow(arc)}: the graph has it already.")
        if arc[::-1] in self.arcs:
            raise InputError(
                f"Cannot add {_arrow(arc)}: the graph has {_arrow(arc[::-1])}. Use --reverse."
            )
        self.undirected -= {arc, arc[::-1]}
        self.join(arc[0], "->", arc[1])

    def remove(self, arc: Arc) -> None:
        """An arc, or else whatever edge without a direction joins the two."""
        either_way = {arc, arc[::-1]}
        if arc in self.arcs or either_way.isdisjoint(self.undirected | self.bidirected):
            self._take(arc, "remove")
        else:
            self.undirected -= either_way
            self.bidirected -= either_way

    def reverse(self, arc: Arc) -> None:
        self._take(arc, "reverse")
        self.arcs.add(arc[::-1])

    def name_common_causes(self) -> None:
        """Replace each bidirected edge by a latent parent of its two ends."""
        free = (name for number in count(1) if (name := f"U{number}") not in self.nodes)
        for (first, second), cause in zip(sorted(self.bidirected), free, strict=False):
            _log.info(f"{first} <-> {second} is taken as a latent common cause, {cause}.")
            self.join(cause, "->", first)
            self.join(cause, "->", second)
            self.latent.add(cause)
        self.bidirected = set()

    def dag(self, further_nodes: Iterable[str] = ()) -> Dag:
        nodes = self.nodes.union(further_nodes)
        if len(nodes) > MAX_VARIABLES:
            raise InputError(
                f"The graph has {len(nodes):,} variables; the limit is {MAX_VARIABLES:,}."
            )
        self._refuse_other_edges()
        directed = Dag(nodes, self.arcs)
        if not self.undirected:
            return directed
        chosen = _directions(directed, self.undirected)
        _log.warning(
            "The graph is an equivalence class. Its undirected edges were directed as in one of "
            f"its members: {listing(map(_arrow, chosen))}."
        )
        return Dag(nodes, self.arcs.union(chosen))

    def _take(self, arc: Arc, verb: str) -> None:
        for name in arc:
            if name not in self.nodes:
                raise unknown(f"variable in --{verb}:", name, sorted(self.nodes))
        if arc not in self.arcs:
            other = f" It has {_arrow(arc[::-1])}." if arc[::-1] in self.arcs else ""
            raise InputError(f"Cannot {verb} {_arrow(arc)}: the graph has no such arc.{other}")
        self.arcs.remove(arc)

    def _refuse_other_edges(self) -> None:
        if self.bidirected:
            raise InputError(
                f"The graph has bidirected edges: {_written(self.bidirected, '<->')}. They stand "
                "for hidden common causes, which a network cannot hold. Name the cause as a "
                "variable, or remove the edge."
            )
        if self.undirected and not self.is_class:
            raise InputError(
                f"The graph has undirected edges: {_written(self.undirected, '--')}. Give each a "
                "direction, in the graph or with `distbn fit --add PARENT,CHILD`."
            )
        if both := sorted(arc for arc in self.arcs if arc[0] < arc[1] and arc[::-1] in self.arcs):
            raise InputError(
                f"The arcs form a cycle: {_arrow(both[0])} -> {both[0][0]}. Remove one of the two. "
                "bnlearn lists an undirected edge in this way, and its cextend() directs those."
            )


def _directions(directed: Dag, undirected: Iterable[Arc]) -> list[Arc]:
    """Such that there is no cycle, and no new v-structure (Dor and Tarsi 1992).

    pgmpy's `to_dag` takes seconds to import, and falls back on any directions if there are none.
    """
    adjacent: dict[str, set[str]] = {node: set() for node in directed.nodes}
    children: dict[str, set[str]] = {node: set() for node in directed.nodes}
    for first, second in (*directed.arcs, *undirected):
        adjacent[first].add(second)
        adjacent[second].add(first)
    for parent, child in directed.arcs:
        children[parent].add(child)

    def open_neighbours(node: str) -> set[str]:
        return adjacent[node].difference(directed.parents[node], children[node])

    def can_be_last(node: str) -> bool:
        return children[node].isdisjoint(adjacent[node]) and all(
            adjacent[node] - {other} <= adjacent[other] for other in open_neighbours(node)
        )

    chosen: list[Arc] = []
    while adjacent:
        if (last := next(filter(can_be_last, reversed(adjacent)), None)) is None:
            left = [edge for edge in undirected if adjacent.keys() >= set(edge)]
            raise InputError(
                f"Any directions of the undirected edges {_written(left, '--')} make a cycle or a "
                "new v-structure. Direct them, in the graph or with `distbn fit --add`."
            )
        chosen += [(other, last) for other in open_neighbours(last)]
        for other in adjacent.pop(last):
            adjacent[other].discard(last)
    return sorted(chosen)


def _arrow(arc: Sequence[str]) -> str:
    return " -> ".join(arc)


def _written(edges: Iterable[Arc], mark: str) -> str:
    return listing(f"{first} {mark} {second}" for first, second in sorted(edges))
