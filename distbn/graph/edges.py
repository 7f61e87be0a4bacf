"""A graph as a user gives it: perhaps with a cycle, or with edges that are not arcs."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Arc, Dag
from distbn.graph.orientations import directions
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
        chosen = directions(directed.nodes, self.arcs, self.undirected)
        joined = chosen | self.arcs
        if left := [edge for edge in self.undirected if joined.isdisjoint({edge, edge[::-1]})]:
            raise InputError(
                f"Any directions of the undirected edges {_written(left, '--')} make a cycle or a "
                "new v-structure. Direct them, in the graph or with `distbn fit --add`."
            )
        _log.warning(
            "The graph is an equivalence class. Its undirected edges were directed as in one of "
            f"its members: {_written(chosen, '->')}."
        )
        return Dag(nodes, joined)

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


def _arrow(arc: Sequence[str]) -> str:
    return " -> ".join(arc)


def _written(edges: Iterable[Arc], mark: str) -> str:
    return listing(f"{first} {mark} {second}" for first, second in sorted(edges))
