"""Grafting of networks, and crossover and mutation of orderings."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from distbn.graph.parent_sets import as_row
from distbn.search.orderings.recombination import recombine
from distbn.search.orderings.variation import cross, mutate
from distbn.search.problem import Candidate
from tests.search.matrices.support import rng_of
from tests.search.support import is_acyclic, set_of


def network(families):
    """From a (parents, score) pair for each node."""
    sets, scores = zip(*families, strict=True)
    return Candidate(np.array([*map(as_row, sets)]), np.array(scores))


def families_of(candidate):
    return [*zip(map(set_of, candidate.graph), candidate.scores.tolist(), strict=True)]


def random_network(rng, size, families=None):
    """Sparse, and perhaps a variant of `families`. A set's score is a fixed arbitrary number."""
    sets = [parents for parents, _ in families] if families else [frozenset()] * size
    for node in rng.integers(size, size=size):
        parents = frozenset(rng.integers(size, size=rng.integers(3)).tolist())
        if is_acyclic(changed := [*sets[:node], parents, *sets[node + 1 :]]):
            sets = changed
    return [
        (s, int(np.random.default_rng([v, len(s), *s]).integers(9**9))) for v, s in enumerate(sets)
    ]


def outcomes_of_grafting(base, donor):
    """In any order, each region that gains is taken, unless it closes a cycle."""
    changed = [node for node in range(len(base)) if base[node] != donor[node]]
    links = nx.empty_graph(changed)
    links.add_edges_from((u, v) for v in changed for u in donor[v][0] - base[v][0] if u in changed)
    regions = nx.connected_components(links)
    gaining = [r for r in regions if sum(donor[v][1] - base[v][1] for v in r) > 0]
    for order in permutations(gaining):
        blend = base
        for region in order:
            trial = [donor[v] if v in region else family for v, family in enumerate(blend)]
            blend = trial if is_acyclic([parents for parents, _ in trial]) else blend
        yield blend


def test_recombination_takes_the_better_regions_and_changes_neither_source():
    rng, improved = np.random.default_rng(0), 0
    for _ in range(200):
        first = random_network(rng, 10)
        second = random_network(rng, 10, first)
        pair = network(first), network(second)
        blend = recombine(*pair)
        base, donor = (first, second) if pair[0].total > pair[1].total else (second, first)
        assert families_of(blend) in outcomes_of_grafting(base, donor)
        assert [*map(families_of, pair)] == [first, second]
        improved += blend.total > max(each.total for each in pair)
    assert improved > 50


def test_a_region_that_would_close_a_cycle_is_left():
    base = network([([], 0), ([0], 0), ([1], 0), ([2], 9)])
    donor = network([([2], 5), ([], -1), ([1], 0), ([], 0)])
    assert families_of(recombine(base, donor)) == families_of(base)


@pytest.mark.parametrize("size", [2, 3, 40])
def test_crossover_of_identical_parents_changes_nothing(size):
    order, rng_state = np.random.default_rng(0).permutation(size), rng_of(0)
    assert all(np.array_equal(cross(order, order, rng_state), order) for _ in range(20))


def test_crossover_puts_the_nodes_that_it_moves_in_the_mates_order():
    rng, rng_state, moved = np.random.default_rng(0), rng_of(0), []
    for _ in range(100):
        order, mate = rng.permutation(12), rng.permutation(12)
        child = cross(order, mate, rng_state)
        assert sorted(child) == sorted(order)
        assert (np.diff(np.argsort(mate)[child[child != order]]) > 0).all()
        moved.append((child != order).sum())
    assert min(moved) < 3 < 9 < max(moved)


def test_mutation_moves_anything_from_a_few_nodes_to_half_of_them():
    order, rng_state, moved = np.arange(100), rng_of(0), []
    for _ in range(100):
        child = mutate(order, rng_state)
        assert sorted(child) == sorted(order)
        longest = np.zeros(100, int)  # run of nodes still in order that ends at each node
        for node in child:
            longest[node] = 1 + longest[:node].max(initial=0)
        moved.append(100 - longest.max())
    assert min(moved) <= 2
    assert 30 < max(moved) <= 50
