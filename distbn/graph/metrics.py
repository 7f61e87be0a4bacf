"""How near a learned graph is to a reference graph."""

from dataclasses import dataclass

from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """What `compare` returns. docs/networks.md defines each figure.

    Attributes:
        added: Learned arcs between variables that the reference does not join.
        missing: Reference arcs between variables that the learned graph does not join.
        reversed: Learned arcs that point the other way in the reference.
        precision, sensitivity, f1, specificity: Of the arcs, with their directions.
        shd_dag, shd_cpdag, shd_skeleton: Edits between the graphs, their classes, their skeletons.
    """

    added: tuple[Arc, ...]
    missing: tuple[Arc, ...]
    reversed: tuple[Arc, ...]
    precision: float
    sensitivity: float
    f1: float
    specificity: float
    shd_dag: int
    shd_cpdag: int
    shd_skeleton: int


def compare(learned: Dag, reference: Dag) -> Comparison:
    _require_same_variables(learned, reference)
    found, true = set(learned.arcs), set(reference.arcs)
    correct = len(found & true)
    turned = tuple(arc for arc in learned.arcs if arc[::-1] in true)
    added = tuple(arc for arc in learned.arcs if true.isdisjoint((arc, arc[::-1])))
    missing = tuple(arc for arc in reference.arcs if found.isdisjoint((arc, arc[::-1])))
    # The ESL-GA papers count each variable as a pair with itself; so do we, to match their tables.
    nodes = len(reference.nodes)
    unjoined_pairs = nodes * (nodes + 1) // 2 - len(true)
    return Comparison(
        added=added,
        missing=missing,
        reversed=turned,
        precision=_share(correct, len(found)),
        sensitivity=_share(correct, len(true)),
        f1=_share(2 * correct, len(found) + len(true)),
        specificity=_share(unjoined_pairs - len(added), unjoined_pairs),
        shd_dag=len(added) + len(missing) + len(turned),
        shd_cpdag=len({frozenset(arc) for arc in _cpdag(learned) ^ _cpdag(reference)}),
        shd_skeleton=len(added) + len(missing),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def _cpdag(dag: Dag) -> set[Arc]:
    """The CPDAG's arcs, with each undirected edge given both ways."""
    return {*dag.arcs, *((child, parent) for parent, child in reversible_arcs(dag))}


def _require_same_variables(learned: Dag, reference: Dag) -> None:
    if learned.nodes == reference.nodes:
        return
    message = "Only networks over the same variables can be compared."
    for role, own, other in [("network", learned, reference), ("reference", reference, learned)]:
        if extra := sorted(set(own.nodes) - set(other.nodes)):
            message += f" Only the {role} has: {listing(extra)}."
    raise InputError(message)
