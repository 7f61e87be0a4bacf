"""The lists gain the neighbours of the sets that an ordering has chosen."""

import numpy as np
import pytest

from distbn.search.orderings.extensions import make_extensions
from distbn.search.orderings.growth import grow_lists
from distbn.search.orderings.ordering import network_of
from tests.search.orderings.support import (
    all_entries,
    all_families,
    best_among,
    empty_lists,
    entries,
    random_ordering,
)
from tests.search.support import GO, random_problem, set_of


def grow(problem, ordering, lists, nodes, halt=GO):
    tools = make_extensions(problem.size), problem.scorer, problem.rules
    grow_lists(ordering, lists, *tools, np.array(nodes), halt)


@pytest.mark.parametrize("seed", range(10))
def test_growth_finds_the_best_set_one_addition_removal_or_exchange_away(seed):
    problem = random_problem(seed)
    lists = empty_lists(problem)
    ordering = random_ordering(lists, np.random.default_rng(seed))
    families = [all_families(problem, node) for node in range(problem.size)]
    for _ in range(4):
        chosen = [set_of(row) for row in network_of(ordering, lists).graph]
        grow(problem, ordering, lists, range(problem.size))
        for node, scores in enumerate(families):
            near = {
                parents: score
                for parents, score in scores.items()
                if max(len(parents - chosen[node]), len(chosen[node] - parents)) <= 1
            }
            listed, before = entries(lists, node), ordering.order[: ordering.place[node]].tolist()
            assert ordering.scores[node] == best_among(listed, before) >= best_among(near, before)
            assert listed.items() <= scores.items()


def test_only_the_given_nodes_grow_and_none_after_a_halt():
    problem = random_problem(0)
    lists = empty_lists(problem)
    ordering, before = random_ordering(lists, np.random.default_rng(0)), all_entries(lists)
    grow(problem, ordering, lists, range(problem.size), ~GO)
    assert all_entries(lists) == before
    grow(problem, ordering, lists, [1, 3, 5])
    assert set() < set(np.flatnonzero(lists.length > 1)) <= {1, 3, 5}
