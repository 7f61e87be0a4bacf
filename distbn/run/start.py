"""`learn --start`: making the user's graph one that the search may hold."""

import logging
from collections.abc import Collection

from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Arc, Dag
from distbn.model.graph_sources import GivenGraph
from distbn.scoring.soundness import check_family
from distbn.search.problem import Problem

_log = logging.getLogger("distbn")


def legal_start(given: GivenGraph, problem: Problem, columns: Collection[str]) -> Dag:
    """The knowledge repairs it. Past a limit it is refused, since no arc is the one to blame."""
    arcs, required = given.dag().arcs, problem.knowledge.required
    for name in sorted({name for arc in arcs for name in arc} - {*columns, *problem.data.names}):
        raise unknown("variable in --start:", name, problem.data.names)
    place = {name: node for node, name in enumerate(problem.table.names)}
    optional = [
        (parent, child)
        for parent, child in arcs
        if parent in place
        and child in place
        and problem.rules.optional[place[child], place[parent]]
    ]
    start = _without_cycles(problem.data.names, required, optional)
    _check_limits(start, problem)
    if dropped := sorted(set(arcs) - set(start.arcs)):
        _log.warning(
            "The start goes without the arcs that break the knowledge, or whose columns are "
            f"constant or not used: {_written(dropped)}."
        )
    if added := sorted(set(required) - set(arcs)):
        _log.warning(f"The start gets the required arcs that it lacks: {_written(added)}.")
    return start


def _without_cycles(names: Collection[str], required: Collection[Arc], others: list[Arc]) -> Dag:
    """All required arcs, and each other one that closes no cycle with those before it."""
    if not required:
        return Dag(names, others)
    import networkx as nx

    graph = nx.DiGraph(list(required))
    graph.add_nodes_from(names)
    for parent, child in others:
        if not nx.has_path(graph, child, parent):
            graph.add_edge(parent, child)
    return Dag(names, graph.edges)


def _check_limits(start: Dag, problem: Problem) -> None:
    variables = dict(zip(problem.data.names, problem.data.variables, strict=True))
    for child, parents in start.parents.items():
        if len(parents) > problem.max_parents:
            raise InputError(
                f"In --start, {child!r} has {len(parents)} parents ({listing(parents)}), but the "
                f"parent limit is {problem.max_parents}. Remove an arc, or change --max-parents."
            )
        check_family([variables[name] for name in (*parents, child)])


def _written(arcs: list[Arc]) -> str:
    return listing(f"{parent} -> {child}" for parent, child in arcs)
