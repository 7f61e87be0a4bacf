import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from distbn.graph import parent_sets
from distbn.graph.parent_sets import as_row, no_parents
from distbn.limits import MAX_PARENTS, MAX_VARIABLES
from tests.search.support import is_acyclic

NODES = st.integers(0, 20) | st.just(MAX_VARIABLES - 1)
SETS = st.frozensets(NODES, max_size=MAX_PARENTS)


@given(st.lists(NODES, min_size=30, max_size=80))
def test_a_row_behaves_as_a_set(toggled):
    row, expected = no_parents(), set()
    for node in [*range(MAX_PARENTS), *toggled]:
        assert parent_sets.contains(row, node) == (node in expected)
        if node in expected:
            parent_sets.drop_parent(row, node)
            expected.remove(node)
        elif len(expected) < MAX_PARENTS:
            parent_sets.add_parent(row, node)
            expected.add(node)
        assert np.array_equal(row, as_row(expected))
        assert parent_sets.size_of(row) == len(expected)


@given(SETS, SETS)
def test_rows_are_compared_and_copied_whole(first, second):
    source, target = as_row(first), as_row(second)
    assert parent_sets.same_set(source, target) == (first == second)
    parent_sets.copy_set(source, target)
    assert np.array_equal(target, as_row(first))
    assert parent_sets.same_set(source, target)


def ancestors_first(sets, preferred):
    order = []

    def place(node):
        if node not in order:
            for parent in sorted(sets[node], key=preferred.index):
                place(parent)
            order.append(node)

    for node in preferred:
        place(node)
    return order


def test_linearising_pulls_ancestors_ahead_and_finds_cycles():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(300):
        arcs = rng.random((8, 8)) < rng.uniform(0, 0.25)
        sets = [set(np.flatnonzero(row).tolist()) for row in arcs]
        preferred, order = rng.permutation(8), np.zeros(8, np.int64)
        acyclic = parent_sets.linearise(np.array([*map(as_row, sets)]), preferred, order)
        assert acyclic == is_acyclic(sets)
        assert not acyclic or order.tolist() == ancestors_first(sets, preferred.tolist())
        outcomes.add(acyclic)
    assert outcomes == {True, False}


def test_the_longest_chain_is_linearised():
    nodes, graph = np.arange(MAX_VARIABLES), no_parents(MAX_VARIABLES)
    graph[:-1, 0], order = nodes[1:], np.zeros_like(nodes)
    assert parent_sets.linearise(graph, nodes, order)
    assert np.array_equal(order, nodes[::-1])
