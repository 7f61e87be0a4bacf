"""d-separation, and the sets of variables to adjust for when estimating an effect."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

import networkx as nx

from distbn.graph.dag import Dag


def as_digraph(dag: Dag) -> nx.DiGraph:
    graph = nx.DiGraph(dag.arcs)
    graph.add_nodes_from(dag.nodes)
    return graph


def d_separated(
    dag: Dag, first: Iterable[str], second: Iterable[str], given: Iterable[str]
) -> bool:
    """The three sets share no variable."""
    return nx.is_d_separator(as_digraph(dag), set(first), set(second), set(given))


def minimal_adjustment_sets(
    dag: Dag, treatment: str, outcome: str, unobserved: Collection[str]
) -> Iterator[list[str]]:
    """Each set that blocks the back-door paths, and has no smaller one inside it.

    They are the minimal separators of a moral graph (van der Zander, Liśkiewicz and Textor 2019).
    There can be exponentially many, but each next one takes polynomial time.
    """
    graph = as_digraph(dag)
    barred = nx.descendants(graph, treatment) | set(unobserved)
    ancestors = nx.ancestors(graph, treatment) | nx.ancestors(graph, outcome)
    graph.remove_edges_from([(treatment, each) for each in _on_paths(graph, treatment, outcome)])
    moral = nx.moral_graph(graph.subgraph(ancestors | {treatment, outcome}))
    for node in (barred & ancestors) - {treatment, outcome}:  # no path can be blocked at these
        moral.add_edges_from(combinations(list(moral[node]), 2))
        moral.remove_node(node)
    return _minimal_separators({node: set(moral[node]) for node in moral}, treatment, outcome)


def optimal_adjustment_set(dag: Dag, treatment: str, outcome: str) -> list[str] | None:
    """The valid set of least asymptotic variance (Henckel, Perković and Maathuis 2022).

    It is defined only if the treatment is an ancestor of the outcome.
    """
    if not (affected := _on_paths(as_digraph(dag), treatment, outcome)):
        return None
    return sorted(
        {each for name in affected for each in dag.parents[name]} - affected - {treatment}
    )


def affects(dag: Dag, treatment: str, outcome: str) -> bool:
    return nx.has_path(as_digraph(dag), treatment, outcome)


def _on_paths(graph: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The variables after the treatment on its directed paths to the outcome."""
    return nx.descendants(graph, treatment) & (nx.ancestors(graph, outcome) | {outcome})


def _minimal_separators(
    neighbours: dict[str, set[str]], source: str, target: str
) -> Iterator[list[str]]:
    """From the one next to `source`, by moving one member at a time towards `target`.

    That reaches all of them (Kloks and Kratsch 1998). Of those found, the smallest is moved first.
    """
    if target in neighbours[source]:
        return
    first = _reached(neighbours, target, neighbours[source])
    waiting, seen = [(len(first), first)], {first}
    while waiting:
        _, separator = heapq.heappop(waiting)
        yield list(separator)
        for member in set(separator) - neighbours[target]:
            moved = _reached(neighbours, target, neighbours[member].union(separator))
            if moved not in seen:
                seen.add(moved)
                heapq.heappush(waiting, (len(moved), moved))


def _reached(neighbours: dict[str, set[str]], start: str, ends: set[str]) -> tuple[str, ...]:
    """Those of `ends` that a path from `start` reaches without passing another."""
    seen, waiting = {start}, [start]
    while waiting:
        new = neighbours[waiting.pop()] - seen
        seen |= new
        waiting += new - ends
    return tuple(sorted(seen & ends))
