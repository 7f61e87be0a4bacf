"""From the graph that a search found to the network that a run returns."""

from distbn.errors import listing
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.network import Network
from distbn.search.problem import Problem


def finish(problem: Problem, dag: Dag, pseudo_count: float | None = None) -> Network:
    """The one check at the exit. `Dag` has refused cycles, and `fit` refuses oversized tables."""
    knowledge = problem.knowledge
    faults = [
        *(f"lacks {name}" for name in set(problem.data.names) - set(dag.nodes)),
        *(f"lacks {u} -> {v}" for u, v in set(knowledge.required) - set(dag.arcs)),
        *(f"has {u} -> {v}" for u, v in knowledge.barred(dag)),
        *(
            f"has {len(parents)} parents of {name}"
            for name, parents in dag.parents.items()
            if len(parents) > problem.max_parents
        ),
    ]
    if faults:
        raise RuntimeError(f"A bug in distbn: the network {listing(faults)}.")
    return fit(problem.data, dag, pseudo_count)
