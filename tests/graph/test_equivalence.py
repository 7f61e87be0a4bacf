from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from tests.model.networks import random_dag


def v_structures(arcs):
    return {
        (a, child, b)
        for (a, child), (b, other) in combinations(sorted(arcs), 2)
        if child == other and (a, b) not in arcs and (b, a) not in arcs
    }


def reversible_by_enumeration(dag, fixed):
    """Direct the skeleton along every ordering, and keep the DAGs with the same v-structures."""
    arcs = set(dag.arcs)
    directed = {
        frozenset(tuple(sorted(arc, key=order.index)) for arc in arcs)
        for order in permutations(dag.nodes)
    }
    equivalent = [
        other for other in directed if fixed <= other and v_structures(other) == v_structures(arcs)
    ]
    return {arc for other in equivalent for arc in arcs - other}


@settings(max_examples=250)
@given(st.integers(0, 2**32), st.integers(3, 6), st.sampled_from([0, 0.15, 0.3]))
def test_agrees_with_enumerating_the_class(seed, size, share_fixed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, list("abcdef"[:size]), density=rng.uniform(0.3, 0.95))
    fixed = {arc for arc in dag.arcs if rng.random() < share_fixed}
    assert reversible_arcs(dag, fixed) == reversible_by_enumeration(dag, fixed)


@pytest.mark.parametrize(
    ("arcs", "fixed", "reversible"),
    [
        pytest.param("ab bc", "", "ab bc", id="chain"),
        pytest.param("ac bc", "", "", id="collider"),
        pytest.param("ab bc", "ab", "", id="rule 1"),
        pytest.param("ab bc ac", "ab bc", "", id="rule 2"),
        pytest.param("ac ad cb db ab", "", "ac ad", id="rule 3"),
        pytest.param("ac ad cd db ab", "cd", "ac ad", id="rule 4"),
        pytest.param("ab", "ba cd", "ab", id="fixed arcs that the graph lacks"),
    ],
)
def test_meeks_rules(arcs, fixed, reversible):
    arcs, fixed, reversible = (set(map(tuple, text.split())) for text in (arcs, fixed, reversible))
    assert reversible_arcs(Dag("abcd", arcs), fixed) == reversible


def test_a_fixed_arc_directs_the_rest_of_a_long_chain():
    arcs = list(pairwise(map(str, range(2000))))
    dag = Dag(map(str, range(2000)), arcs)
    assert reversible_arcs(dag, [arcs[10]]) == set(arcs[:10])
