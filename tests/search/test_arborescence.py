from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import NONE
from distbn.registry import ALGORITHMS, find_score
from distbn.search.arborescence import best_parents
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.search.support import GO, is_acyclic, random_knowledge
from tests.support import random_table


def worth(weights, parents):
    """More arcs first, then more weight. None if it is no forest."""
    taken = [weights[child, parent] for child, parent in enumerate(parents) if parent != NONE]
    acyclic = is_acyclic([{parent} - {NONE} for parent in parents])
    return (len(taken), sum(taken)) if acyclic and -np.inf not in taken else None


@pytest.mark.parametrize("seed", range(60))
def test_no_forest_is_better(seed):
    rng, nodes = np.random.default_rng(seed), 2 + seed % 4
    shared = rng.integers(-9, 9, (nodes, nodes))  # near symmetry makes cycles within cycles
    weights = (shared + shared.T + rng.integers(0, 3, shared.shape)).astype(float)
    weights[(rng.random(shared.shape) < seed % 3 / 4) | np.eye(nodes, dtype=bool)] = -np.inf
    forests = (worth(weights, each) for each in product(range(NONE, nodes), repeat=nodes))
    assert worth(weights, best_parents(weights)) == max(filter(None, forests))


@pytest.mark.parametrize("seed", range(20))
def test_mwst_obeys_the_knowledge_under_interventions(seed):
    table = random_table(seed, variables=6)
    table = replace(table, intervened=np.random.default_rng(seed).random(table.codes.shape) < 0.3)
    knowledge = Knowledge(required=random_knowledge(seed, table.names).required)
    problem = Problem(table, find_score("bic"), seed, knowledge)
    search = ALGORITHMS["mwst"].start(problem, make_rng(np.random.SeedSequence(seed)))
    search.step(GO)
    arcs = set(problem.dag_of(search.best.graph).arcs)  # which refuses a cycle
    assert set(knowledge.required) < arcs
