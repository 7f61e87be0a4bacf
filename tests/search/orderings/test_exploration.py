"""Sets that lie several steps from those of a network."""

import numpy as np
import pytest

from distbn.graph.parent_sets import NONE, as_row, no_parents
from distbn.search.orderings.exploration import offer_distant_sets
from distbn.search.orderings.extensions import make_extensions
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import (
    all_families,
    assert_lists_are_legal,
    best_among,
    binary_problem,
    empty_lists,
    entries,
)
from tests.search.support import GO, random_candidate, random_problem, set_of

each_seed = pytest.mark.parametrize("seed", range(10))


def explored(problem, graph, nodes, halt=GO):
    """The lists after so many tries that each random choice has come up."""
    lists, tools = empty_lists(problem), (make_extensions(problem.size), problem.scorer)
    offer_distant_sets(lists, *tools, problem.rules, graph, np.tile(nodes, 300), rng_of(0), halt)
    return lists


def random_graph(problem, seed):
    return random_candidate(problem, np.random.default_rng(seed)).graph


def other_causes(scores, required, child):
    """From the child on, add the best parent that is of no use alone, while there is one."""

    def useful_with(base):
        wider = [each for each in scores if base < each and len(each - base) == 1]
        return [each for each in wider if scores[each] > scores[base]]

    informative = frozenset().union(*useful_with(required)) - required
    parents = required | {child}
    while wider := [each for each in useful_with(parents) if not (each - parents) & informative]:
        yield (parents := max(wider, key=scores.get))


@each_seed
def test_distant_sets_obey_the_rules_and_leave_the_network_alone(seed):
    problem = random_problem(seed)
    graph = random_graph(problem, seed)
    lists = explored(problem, graph, range(problem.size))
    assert lists.length.max() > 1
    assert_lists_are_legal(problem, lists)
    assert np.array_equal(graph, random_graph(problem, seed))
    assert explored(problem, graph, range(problem.size), ~GO).length.max() == 1


@each_seed
def test_a_reversal_offers_each_end_the_parents_of_the_other_and_the_childs_other_causes(seed):
    problem = random_problem(seed)
    graph = random_graph(problem, seed)
    families = [all_families(problem, node) for node in range(problem.size)]
    for child, slot in np.argwhere(graph != NONE).tolist():
        parent, lists = int(graph[child, slot]), explored(problem, graph, [child])
        above, beside = set_of(graph[parent]), set_of(graph[child]) - {parent}
        wanted = {
            child: [above, above | beside],
            parent: [beside | {child}, above | beside | {child}],
        }
        if (required := set_of(problem.rules.required[parent])) | {child} in families[parent]:
            wanted[parent] += other_causes(families[parent], required, child)
        for node, sets in wanted.items():
            for parents in set(sets) & set(families[node]):
                assert best_among(entries(lists, node), parents) >= families[node][parents]


def test_a_node_is_offered_its_childs_other_causes_and_not_its_own_copy():
    rng = np.random.default_rng(0)
    causes = rng.random((3, 2000)) < 0.3
    columns = [*causes, causes.any(axis=0), causes[0] ^ (rng.random(2000) < 0.02)]
    problem, (node, second, third, child, copy) = binary_problem(columns)
    graph = no_parents(5)
    graph[child] = as_row([node])
    listed = entries(explored(problem, graph, [child]), node)
    assert frozenset({child, second, third}) in listed
    assert not any(copy in parents for parents in listed)


def test_a_random_step_and_the_best_next_one_find_a_pair_of_hidden_parents():
    columns = np.random.default_rng(0).integers(2, size=(6, 300))
    columns[2] = columns[0] ^ columns[1]
    problem, (first, second, child, *_) = binary_problem(columns)
    listed = entries(explored(problem, no_parents(6), [child, first]), child)
    assert frozenset({first, second}) in listed
