"""A directed acyclic graph over named variables."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from distbn.errors import InputError

Arc = tuple[str, str]


class Dag:
    """Nodes, arcs and parents are held in name order, so equal graphs look alike."""

    def __init__(self, nodes: Iterable[str], arcs: Iterable[Arc] = ()) -> None:
        self.nodes = tuple(sorted(nodes))
        self.arcs = tuple(sorted(set(arcs)))
        parents: dict[str, list[str]] = {node: [] for node in self.nodes}
        for parent, child in self.arcs:
            if parent not in parents or child not in parents:
                raise InputError(f"The arc {parent} -> {child} names an unknown variable.")
            parents[child].append(parent)
        self.parents = {node: tuple(found) for node, found in parents.items()}
        try:
            self.topological_order = tuple(TopologicalSorter(self.parents).static_order())
        except CycleError as error:
            raise InputError(f"The arcs form a cycle: {' -> '.join(error.args[1])}.") from None
