"""Equivalence classes: which arcs' directions the data cannot tell."""

from collections.abc import Collection, Iterable, Mapping

from distbn.graph.dag import Arc, Dag

Parents = Mapping[str, set[str]]


def reversible_arcs(dag: Dag, fixed: Iterable[Arc] = ()) -> set[Arc]:
    """The arcs that are undirected in the CPDAG: some equivalent DAG has them the other way.

    Only DAGs that keep the `fixed` arcs count; those that `dag` lacks are ignored. Meek's rules
    for an arc read only arcs into its child or into earlier nodes, so one pass is enough.
    """
    known = set(fixed)
    parents = {node: set(found) for node, found in dag.parents.items()}
    compelled: dict[str, set[str]] = {}
    reversible: set[Arc] = set()
    for child in dag.topological_order:
        family = parents[child]
        compelled[child] = {
            parent
            for parent in family
            if (parent, child) in known or _in_v_structure(parent, child, parents)
        }
        undecided = family - compelled[child]
        while forced := {each for each in undecided if _forced(each, child, parents, compelled)}:
            compelled[child] |= forced
            undecided -= forced
        reversible.update((parent, child) for parent in undecided)
    return reversible


def arcs_across(dag: Dag, targets: Iterable[Collection[str]]) -> set[Arc]:
    """Those of which an experiment set one end but not the other (Hauser and Bühlmann 2012).

    `targets` are the sets of variables that were set together. Such an arc's direction is fixed.
    """
    set_in: dict[str, set[int]] = {}
    for number, target in enumerate(targets):
        for name in target:
            set_in.setdefault(name, set()).add(number)
    return {arc for arc in dag.arcs if set_in.get(arc[0]) != set_in.get(arc[1])}


def _in_v_structure(parent: str, child: str, parents: Parents) -> bool:
    others = parents[child] - parents[parent] - {parent}
    return any(parent not in parents[other] for other in others)


def _forced(parent: str, child: str, parents: Parents, compelled: Parents) -> bool:
    """Whether reversing the arc would make a cycle or a new v-structure (Meek 1995).

    `parent` is in no v-structure at `child`, so it is adjacent to every other parent.
    """
    if not compelled[parent] <= parents[child]:  # rule 1
        return True
    for other in compelled[child]:
        if parent in compelled[other]:  # rule 2
            return True
        if other not in parents[parent] and _in_v_structure(other, child, parents):  # rule 3
            return True
        for source in compelled[other] - parents[child]:  # rule 4
            if source in parents[parent] or parent in parents[source]:
                return True
    return False
