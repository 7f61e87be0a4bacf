import numpy as np

from distbn.graph.parent_sets import no_parents
from distbn.search.problem import make_rules
from distbn.search.rng import make_rng


def rng_of(seed):
    return make_rng(np.random.SeedSequence(seed))


def matrix(nodes, *pairs):
    """From (parent, child) pairs."""
    arcs = np.zeros((nodes, nodes), bool)
    for parent, child in pairs:
        arcs[child, parent] = True
    return arcs


def arcs_of(arcs):
    return {(parent, child) for child, parent in np.argwhere(arcs).tolist()}


def random_matrix(seed, nodes=None):
    """Sparse or dense, and usually cyclic."""
    rng = np.random.default_rng(seed)
    nodes = nodes or rng.integers(2, 10)
    return (rng.random((nodes, nodes)) < rng.random() ** 2) & ~np.eye(nodes, dtype=bool)


def free_rules(nodes):
    return make_rules(no_parents(nodes), ~np.eye(nodes, dtype=bool), 15)
