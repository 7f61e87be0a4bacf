import numpy as np
import pytest

from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.search.orderings.moves import move_nodes
from distbn.search.orderings.ordering import arrange, total_score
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
def test_each_node_takes_its_best_set_and_knows_what_a_swap_would_change(seed):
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
            assert ordering.swap_gain[node, other] == max(gain, IMPOSSIBLE)


@pytest.mark.parametrize("seed", range(10))
def test_a_node_moves_to_the_best_of_all_places(seed):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    lists, rng_state = full_lists(problem), rng_of(seed)
    for _ in range(5):
        ordering = random_ordering(problem, rng)
        for node in rng.permutation(problem.size).tolist():  # with no refresh between moves
            rest = [other for other in ordering.order.tolist() if other != node]
            orders = [[*rest[:place], node, *rest[place:]] for place in range(problem.size)]
            move_nodes(ordering, lists, np.array([node]), 0.0, rng_state)
            moved = ordering.order.tolist()
            assert moved in orders
            assert score_of_order(lists, moved) == max(score_of_order(lists, o) for o in orders)
        assert total_score(ordering, lists) == score_of_order(lists, moved)
        assert np.array_equal(ordering.place, np.argsort(moved))


def test_equally_good_places_are_equally_likely():
    problem, rng_state, places = random_problem(0), rng_of(0), []
    lists, ordering = empty_lists(problem), random_ordering(problem, np.random.default_rng(0))
    for _ in range(1400):
        arrange(ordering, np.arange(7))
        move_nodes(ordering, lists, np.array([2]), 0.0, rng_state)
        places.append(ordering.place[2])
    assert np.bincount(places) == pytest.approx([200] * 7, rel=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_above_zero_a_place_is_drawn_with_the_odds_of_its_score(seed):
    problem, rng_state, drawn = random_problem(seed), rng_of(seed), []
    lists, ordering = full_lists(problem), random_ordering(problem, np.random.default_rng(0))
    node = int(lists.length.argmax())
    rest = [other for other in range(problem.size) if other != node]
    orders = [[*rest[:place], node, *rest[place:]] for place in range(problem.size)]
    scores, temperature = [score_of_order(lists, order) for order in orders], 20.0 * UNIT
    for _ in range(2000):
        arrange(ordering, np.arange(problem.size))
        move_nodes(ordering, lists, np.array([node]), temperature, rng_state)
        drawn.append(ordering.place[node])
    stretch = np.cumsum(np.diff(scores, prepend=scores[0]) != 0)
    odds = np.exp((np.array(scores) - max(scores)) / temperature) / np.bincount(stretch)[stretch]
    shares = np.bincount(drawn, minlength=problem.size) / 2000
    assert len(set(scores)) > 1
    assert shares == pytest.approx(odds / odds.sum(), abs=0.04)
