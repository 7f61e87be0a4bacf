"""What pgmpy's learners take and give: expert knowledge, and a graph without tables."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any

from distbn.data.labels import label_of
from distbn.errors import unknown
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.graph.knowledge import Knowledge
from distbn.model.arcs import fixed_arcs

if TYPE_CHECKING:
    from pgmpy.base import DAG, PDAG
    from pgmpy.causal_discovery import ExpertKnowledge


def from_expert(
    expert: ExpertKnowledge, names: Sequence[str], columns: Collection[str]
) -> dict[str, Any]:
    """`names` are the variables. Forbidden arcs and tiers leave out the other `columns`."""
    required, forbidden, allowed = (
        {(label_of(parent), label_of(child)) for parent, child in edges}
        for edges in (expert.required_edges, expert.forbidden_edges, expert.search_space)
    )
    if absent := {name for arc in allowed for name in arc}.difference(columns):
        raise unknown("variable in the search space:", min(absent), columns)
    if allowed:
        forbidden |= set(permutations(names, 2)) - allowed - required
    aside = set(columns) - set(names)
    tiers = [sorted(set(map(label_of, tier)) - aside) for tier in expert.temporal_order]
    return {
        "required": sorted(required),
        "forbidden": sorted(arc for arc in forbidden if aside.isdisjoint(arc)),
        "tiers": [tier for tier in tiers if tier],
    }


def to_pgmpy_graph(
    dag: Dag,
    columns: Mapping[str, Hashable],
    known: Knowledge | None,
    targets: Sequence[Collection[str]] = (),
) -> DAG | PDAG:
    """The DAG or, given what was `known`, the class of equivalent DAGs that obey it.

    `targets` are the sets of variables that experiments set, which narrow the class.
    """
    from pgmpy.base import DAG, PDAG

    edges = {arc: (columns[arc[0]], columns[arc[1]]) for arc in dag.arcs}
    if known is None:
        graph = DAG(list(edges.values()))
    else:
        reversible = reversible_arcs(dag, fixed_arcs(dag, known, targets))
        undirected = [edges.pop(arc) for arc in sorted(reversible)]
        graph = PDAG(list(edges.values()), undirected)
    graph.add_nodes_from(columns.values())
    return graph
