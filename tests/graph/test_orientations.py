from itertools import combinations, product

import numpy as np
import pytest

from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.orientations import covered_reversals, orientations
from tests.model.networks import random_dag


def v_structures(dag):
    joined = set(map(frozenset, dag.arcs))
    return {
        (pair, child)
        for child, parents in dag.parents.items()
        for pair in combinations(parents, 2)
        if frozenset(pair) not in joined
    }


def equivalent_dags(dag, fixed):
    """By trying every direction of every arc."""
    for arcs in product(*([arc] if arc in fixed else [arc, arc[::-1]] for arc in dag.arcs)):
        try:
            other = Dag(dag.nodes, arcs)
        except InputError:
            continue
        if v_structures(other) == v_structures(dag):
            yield other


@pytest.mark.parametrize("seed", range(60))
def test_each_possible_choice_of_parents_comes_once(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, list("abcde"), rng.uniform(0.3, 0.9))
    fixed = {arc for arc in dag.arcs if rng.random() < 0.15}
    nodes = list("ab"[: rng.integers(1, 3)])
    members, found = list(equivalent_dags(dag, fixed)), list(orientations(dag, nodes, fixed))

    def parents(each):
        return tuple(each.parents[node] for node in nodes)

    assert found[0] is dag
    assert sorted(map(parents, found)) == sorted(set(map(parents, members)))
    assert {each.arcs for each in found} <= {each.arcs for each in members}
    for goal in found:
        assert sorted(covered_reversals(dag, goal)) == sorted(set(dag.arcs) - set(goal.arcs))
