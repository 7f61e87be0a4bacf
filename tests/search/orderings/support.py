"""Parent-set lists as dicts, and the obvious way to read a network from them."""

from itertools import combinations

import numpy as np

from distbn.data.table import Table, Variable
from distbn.graph.parent_sets import as_row, linearise, no_parents
from distbn.registry import find_score
from distbn.scoring.fixed_point import UNIT
from distbn.search.orderings.lists import make_lists, offer
from distbn.search.orderings.ordering import arrange, make_ordering
from distbn.search.problem import Candidate, Problem
from tests.search.support import is_acyclic, is_allowed, score_of, set_of


def entries(lists, node):
    """The node's sets and their scores, in the list's order."""
    stored = range(lists.length[node])
    return {set_of(lists.sets[node, each]): int(lists.scores[node, each]) for each in stored}


def all_entries(lists):
    return [list(entries(lists, node).items()) for node in range(len(lists.length))]


def undominated(scores):
    """The sets that score better than all their subsets."""
    return {
        parents: score
        for parents, score in scores.items()
        if not any(other < parents and scores[other] >= score for other in scores)
    }


def all_families(problem, node):
    nodes = range(problem.size)
    sets = [frozenset(some) for size in nodes for some in combinations(nodes, size)]
    return {each: score_of(problem, node, each) for each in sets if is_allowed(problem, node, each)}


def empty_lists(problem):
    return make_lists(problem.candidate(problem.rules.required))


def full_lists(problem):
    lists = empty_lists(problem)
    for node in range(problem.size):
        for parents, score in all_families(problem, node).items():
            offer(lists, node, as_row(parents), score)
    return lists


def lists_for(nodes):
    """Each holds only the empty set, with a score of zero."""
    return make_lists(Candidate(no_parents(nodes), np.zeros(nodes, np.int64)))


def wide_lists(rng, nodes=140):
    """Arbitrary sets. Most parents share their bit of a signature with two others."""
    lists, pool = lists_for(nodes), [node for node in range(nodes) if node % 64 in (0, 1, 5, 63)]
    for node in [*pool * 12, *range(nodes)]:
        parents = set(rng.choice(pool, rng.integers(1, 4)).tolist()) - {node}
        offer(lists, node, as_row(parents), len(parents) * int(rng.integers(20)) * UNIT)
    return lists, pool


def random_ordering(lists, rng):
    size = len(lists.length)
    ordering, order = make_ordering(size), np.arange(size)
    linearise(lists.sets[np.arange(size), lists.length - 1], rng.permutation(size), order)
    arrange(ordering, lists, order)
    return ordering


def best_among(scores, predecessors):
    earlier = set(predecessors)
    return max((score for parents, score in scores.items() if parents <= earlier), default=-np.inf)


def scores_of_orders(lists, orders):
    listed = [entries(lists, node) for node in range(len(lists.length))]
    return [
        sum(best_among(listed[node], order[:place]) for place, node in enumerate(order))
        for order in orders
    ]


def assert_legal(problem, network):
    sets = [set_of(row) for row in network.graph]
    assert is_acyclic(sets)
    assert all(is_allowed(problem, *family) for family in enumerate(sets))
    assert np.array_equal(problem.candidate(network.graph).scores, network.scores)


def assert_lists_are_legal(problem, lists):
    for node in range(problem.size):
        for parents, score in entries(lists, node).items():
            assert is_allowed(problem, node, parents)
            assert score == score_of(problem, node, parents)


def binary_problem(columns, *limits):
    """Under BIC. Also returns the node of each column, since a problem shuffles them."""
    variables = tuple(Variable(f"v{column}", ("0", "1")) for column in range(len(columns)))
    problem = Problem(Table(variables, np.array(columns, np.uint8)), find_score("bic"), 0, *limits)
    return problem, [problem.table.names.index(each.name) for each in variables]
