"""Members of an equivalence class: any one, and those that differ under an intervention."""

from collections.abc import Collection, Iterable, Iterator, Sequence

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


def directions(order: Sequence[str], arcs: Collection[Arc], edges: Iterable[Arc]) -> set[Arc]:
    """For undirected `edges`, such that they make no cycle or new v-structure with `arcs`.

    It takes away one possible sink after another (Dor and Tarsi 1992), the last in `order` first.
    If there are no such directions, some edges are left out.
    """
    adjacent: dict[str, set[str]] = {node: set() for node in reversed(order)}
    for first, second in (*arcs, *edges):
        adjacent[first].add(second)
        adjacent[second].add(first)

    def can_be_sink(node: str) -> bool:
        return all(
            (other, node) in arcs
            or ((node, other) not in arcs and adjacent[node] - {other} <= adjacent[other])
            for other in adjacent[node]
        )

    chosen = set()
    while (sink := next(filter(can_be_sink, adjacent), None)) is not None:
        for other in adjacent.pop(sink):
            adjacent[other].remove(sink)
            chosen.add((other, sink))
    return chosen.difference(arcs)


def _turned(dag: Dag, arc: Arc, reversible: set[Arc]) -> Dag:
    """An equivalent DAG with `arc` reversed, and only `reversible` ones besides."""
    directed = set(dag.arcs) - reversible | {arc[::-1]}
    return Dag(dag.nodes, directed | directions(dag.topological_order, directed, reversible))
