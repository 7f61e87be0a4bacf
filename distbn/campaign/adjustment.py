"""gadjid's adjustment identification distances (Henckel, Würtzen and Weichwald 2024).

Each counts the ordered pairs of variables whose causal effect a learned graph would get wrong.
"""

from collections.abc import Collection

import gadjid
import numpy as np
from numpy.typing import NDArray

from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs

_DIRECTION = "from row to column"
_DIRECTED, _UNDIRECTED = 1, 2


def adjustment_distances(learned: Dag, truth: Dag) -> dict[str, int]:
    """The three AIDs compare CPDAGs, so that equivalent networks get the same. SID takes DAGs."""
    if len(truth.nodes) < 2:
        return {}
    dags = [_matrix(each) for each in (truth, learned)]
    classes = [_matrix(each, reversible_arcs(each)) for each in (truth, learned)]
    return {
        "parent_aid": gadjid.parent_aid(*classes, _DIRECTION)[1],
        "ancestor_aid": gadjid.ancestor_aid(*classes, _DIRECTION)[1],
        "oset_aid": gadjid.oset_aid(*classes, _DIRECTION)[1],
        "sid": gadjid.sid(*dags, _DIRECTION)[1],
    }


def _matrix(dag: Dag, undirected: Collection[Arc] = ()) -> NDArray[np.int8]:
    places = {name: place for place, name in enumerate(dag.nodes)}
    matrix = np.zeros((len(places), len(places)), np.int8)
    for arc in dag.arcs:
        matrix[places[arc[0]], places[arc[1]]] = _UNDIRECTED if arc in undirected else _DIRECTED
    return matrix
