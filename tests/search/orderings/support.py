"""Parent-set lists as dicts, and the obvious way to read a network from them."""

from itertools import combinations

import numpy as np

from distbn.graph.parent_sets import as_row, linearise
from distbn.search.orderings.lists import make_lists, offer
from distbn.search.orderings.ordering import arrange, make_ordering
from tests.search.support import is_allowed, score_of, set_of


def entries(lists, node):
    """The node's sets and their scores, in the list's order."""
    stored = range(lists.length[node])
    return {set_of(lists.sets[node, each]): int(lists.scores[node, each]) for each in stored}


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


def random_ordering(problem, rng):
    ordering, order = make_ordering(problem.size), np.arange(problem.size)
    linearise(problem.rules.required, rng.permutation(problem.size), order)
    arrange(ordering, order)
    return ordering


def best_among(scores, predecessors):
    fitting = [score for parents, score in scores.items() if parents <= set(predecessors)]
    return max(fitting, default=-np.inf)


def score_of_order(lists, order):
    return sum(best_among(entries(lists, node), order[:place]) for place, node in enumerate(order))
