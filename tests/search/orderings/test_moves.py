import numpy as np
import pytest

from distbn.scoring.formulas import IMPOSSIBLE
from distbn.search.orderings.moves import arrange, move_nodes, total_score
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import (
    best_among,
    empty_lists,
    entries,
    full_lists,
    random_ordering,
    score_of_order,
)
from tests.search.support import random_problem, set_of


@pytest.mark.parametrize("seed", range(10))
def test_each_node_takes_its_best_set_and_knows_what_a_crossing_would_change(seed):
    problem = random_problem(seed)
    lists, ordering = full_lists(problem), random_ordering(problem, np.random.default_rng(seed))
    order = ordering.order.tolist()
    assert total_score(ordering, lists) == score_of_order(lists, order)
    for place, node in enumerate(order):
        scores, before = entries(lists, node), set(order[:place])
        chosen = set_of(ordering.graph[node])
        assert chosen <= before
        assert scores[chosen] == ordering.scores[node] == best_among(scores, before)
        for other in set(order) - {node}:
            gain = best_among(scores, before ^ {other}) - scores[chosen]
            assert ordering.crossing[node, other] == max(gain, IMPOSSIBLE)


@pytest.mark.parametrize("seed", range(10))
def test_a_node_moves_to_the_best_of_all_places(seed):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    lists, chance = full_lists(problem), rng_of(seed)
    for _ in range(5):
        ordering = random_ordering(problem, rng)
        for node in rng.permutation(problem.size).tolist():  # with no refresh between moves
            rest = [other for other in ordering.order.tolist() if other != node]
            orders = [[*rest[:place], node, *rest[place:]] for place in range(problem.size)]
            move_nodes(ordering, lists, np.array([node]), chance)
            moved = ordering.order.tolist()
            assert moved in orders
            assert score_of_order(lists, moved) == max(score_of_order(lists, o) for o in orders)
        assert total_score(ordering, lists) == score_of_order(lists, moved)
        assert np.array_equal(ordering.place, np.argsort(moved))


def test_equally_good_places_are_equally_likely():
    problem, chance, places = random_problem(0), rng_of(0), []
    lists, ordering = empty_lists(problem), random_ordering(problem, np.random.default_rng(0))
    for _ in range(1400):
        arrange(ordering, np.arange(7))
        move_nodes(ordering, lists, np.array([2]), chance)
        places.append(ordering.place[2])
    assert np.bincount(places) == pytest.approx([200] * 7, rel=0.25)
