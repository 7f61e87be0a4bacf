"""The equivalent DAGs that differ in what an intervention would do."""

from collections.abc import Collection, Iterator

from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs


def orientations(dag: Dag, nodes: Collection[str], fixed: Collection[Arc] = ()) -> Iterator[Dag]:
    """An equivalent DAG with the `fixed` arcs for each choice of parents that `nodes` can have.

    `dag` itself comes first. An intervention's effect depends on those parents alone (IDA:
    Maathuis, Kalisch and Bühlmann 2009). Meek's rules are applied after each decision, which keeps
    the choices valid with prior knowledge too (Perković, Kalisch and Maathuis 2017).
    """
    pending = [(dag, frozenset(fixed))]
    while pending:
        dag, decided = pending.pop()
        reversible = reversible_arcs(dag, decided)
        arc = min((each for each in reversible if not set(each).isdisjoint(nodes)), default=None)
        if arc is None:
            yield dag
        else:
            pending.append((_turned(dag, arc, reversible), decided | {arc[::-1]}))
            pending.append((dag, decided | {arc}))


def covered_reversals(start: Dag, goal: Dag) -> Iterator[Arc]:
    """The arcs to reverse, in turn, to get from a DAG to an equivalent one.

    Each is covered when its turn comes: its two ends have the same other parents. There always is
    such an arc (Chickering 1995).
    """
    parents = {node: set(found) for node, found in start.parents.items()}
    left = sorted(set(start.arcs) - set(goal.arcs))
    while left:
        parent, child = arc = next((u, v) for u, v in left if parents[v] == parents[u] | {u})
        left.remove(arc)
        parents[child].remove(parent)
        parents[parent].add(child)
        yield arc


def _turned(dag: Dag, arc: Arc, reversible: set[Arc]) -> Dag:
    """An equivalent DAG with `arc` reversed, and only `reversible` ones besides.

    It takes away one possible sink after another (Dor and Tarsi 1992).
    """
    directed = set(dag.arcs) - reversible | {arc[::-1]}
    adjacent: dict[str, set[str]] = {node: set() for node in reversed(dag.topological_order)}
    for parent, child in dag.arcs:
        adjacent[parent].add(child)
        adjacent[child].add(parent)

    def can_be_sink(node: str) -> bool:
        return all(
            (other, node) in directed
            or ((node, other) not in directed and adjacent[node] - {other} <= adjacent[other])
            for other in adjacent[node]
        )

    arcs = []
    while adjacent:
        sink = next(filter(can_be_sink, adjacent))
        for other in adjacent.pop(sink):
            adjacent[other].remove(sink)
            arcs.append((other, sink))
    return Dag(dag.nodes, arcs)
