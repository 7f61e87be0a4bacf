from itertools import combinations
from math import comb

import numpy as np
import pytest

from distbn.search.orderings.enumeration import (
    ENUMERATED_FAMILIES,
    enumerate_sets,
    enumeration_depth,
    interaction_order,
    offer_interactions,
    offer_small_sets,
    partners_of,
)
from tests.search.orderings.support import (
    all_entries,
    all_families,
    binary_problem,
    empty_lists,
    entries,
    undominated,
)
from tests.search.support import GO, random_problem, set_of

each_seed = pytest.mark.parametrize("seed", range(10))


def parity_problem(nodes, inputs):
    """Also returns the nodes that interact."""
    columns = np.random.default_rng(nodes).integers(2, size=(nodes, 300))
    columns[inputs] = columns[:inputs].sum(axis=0) % 2
    problem, node_of = binary_problem(columns)
    return problem, set(node_of[: inputs + 1])


@each_seed
@pytest.mark.parametrize("depth", [0, 2, 6])
def test_enumeration_lists_every_set_that_beats_its_subsets(seed, depth):
    problem = random_problem(seed)
    lists = empty_lists(problem)
    for node in range(problem.size):
        offer_small_sets(lists, problem.scorer, problem.rules, node, depth, GO)
        most = depth + len(set_of(problem.rules.required[node]))
        small = {s: score for s, score in all_families(problem, node).items() if len(s) <= most}
        assert entries(lists, node) == undominated(small)


@pytest.mark.parametrize(
    ("nodes", "depth"), [(1, 0), (2, 1), (12, 11), (20, 3), (21, 2), (38, 1), (5000, 0)]
)
def test_enumeration_goes_as_deep_as_its_budget_allows(nodes, depth):
    assert enumeration_depth(nodes) == depth
    assert nodes * sum(comb(nodes - 1, size) for size in range(depth + 1)) <= ENUMERATED_FAMILIES


@pytest.mark.parametrize(
    ("nodes", "rows", "order"),
    [(80, 2000, 4), (200, 2000, 3), (1000, 2000, 2), (80, 10**7, 3), (21, 10**7, 4)],
)
def test_wider_and_longer_tables_are_searched_for_smaller_interactions(nodes, rows, order):
    assert interaction_order(nodes, rows) == order


@pytest.mark.parametrize("nodes", [2, 4, 5, 12, 13, 14])
def test_partners_cover_every_pair_once_and_three_of_any_four_nodes(nodes):
    kinds = [(node, each.tolist()) for node in range(nodes) for each in partners_of(node, nodes)]
    pairs = [tuple(sorted([node, other])) for node, others in kinds for other in others]
    assert sorted(pairs) == list(combinations(range(nodes), 2))
    trios = [{node, *pair} for node, others in kinds for pair in combinations(others, 2)]
    assert all(any(trio < set(four) for trio in trios) for four in combinations(range(nodes), 4))
    assert len(trios) <= comb(nodes, 3) * 4 / 9


@each_seed
@pytest.mark.parametrize("in_pairs", [False, True])
def test_each_partner_or_pair_is_offered_with_the_parent_that_gains_most_by_it(seed, in_pairs):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    lists = empty_lists(problem)
    for node in range(problem.size):
        others = np.sort(rng.permutation(problem.size)[:4])
        offer_interactions(lists, problem.scorer, problem.rules, node, others, in_pairs, GO)
        scores, required = all_families(problem, node), set_of(problem.rules.required[node])
        optional, offered = sorted(set(others.tolist()) - required), {required: scores[required]}
        for some in [*combinations(optional, 1), *(combinations(optional, 2) if in_pairs else ())]:
            base = required.union(some)
            gains = {
                each: scores[each] - max(scores[required], scores[required | (each - base)])
                for each in scores
                if base < each and len(each - base) == 1
            }
            if gains and gains[best := max(gains, key=gains.get)] > 0:
                offered[best] = scores[best]
        assert entries(lists, node) == undominated(offered)


@pytest.mark.parametrize("nodes", [8, 20, 21, 22, 23, 40])
@pytest.mark.parametrize("inputs", [2, 3])
def test_a_parity_is_listed_however_the_nodes_are_divided(nodes, inputs):
    problem, group = parity_problem(nodes, inputs)
    whole, divided = empty_lists(problem), empty_lists(problem)
    enumerate_sets(whole, problem, np.arange(nodes), GO)
    for rank in range(4):
        enumerate_sets(divided, problem, np.arange(rank, nodes, 4), GO)
    assert any(frozenset(group - {child}) in entries(whole, child) for child in group)
    assert all_entries(divided) == all_entries(whole)


@pytest.mark.parametrize("nodes", [8, 30])
def test_a_halted_enumeration_lists_nothing(nodes):
    problem, _ = parity_problem(nodes, 2)
    enumerate_sets(lists := empty_lists(problem), problem, np.arange(nodes), ~GO)
    assert lists.length.max() == 1
