import numpy as np
import pytest

from distbn.graph.parent_sets import NONE
from distbn.scoring.fixed_point import UNIT
from distbn.search.orderings.moves import move_nodes
from distbn.search.orderings.ordering import arrange, entry_if_swapped, network_of
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import (
    best_among,
    entries,
    full_lists,
    lists_for,
    random_ordering,
    scores_of_orders,
    wide_lists,
)
from tests.search.support import random_problem, set_of

COLD = np.zeros(1)
each_case = pytest.mark.parametrize(
    ("seed", "wide"), [*((seed, False) for seed in range(10)), (0, True), (1, True)]
)


def lists_and_nodes(seed, wide):
    """Some lists, and the nodes whose places matter."""
    if wide:
        return wide_lists(np.random.default_rng(seed))
    return full_lists(random_problem(seed)), list(range(7))


def assert_up_to_date(ordering, lists):
    order, network = ordering.order.tolist(), network_of(ordering, lists)
    assert np.array_equal(ordering.place, np.argsort(order))
    for place, node in enumerate(order):
        scores, chosen = entries(lists, node), set_of(network.graph[node])
        assert chosen <= set(order[:place])
        assert scores[chosen] == network.scores[node] == best_among(scores, order[:place])


def orders_with_a_move(order, node):
    rest = [other for other in order if other != node]
    return [[*rest[:place], node, *rest[place:]] for place in range(len(order))]


@each_case
def test_each_node_takes_its_best_set_and_knows_what_a_swap_would_change(seed, wide):
    lists, nodes = lists_and_nodes(seed, wide)
    ordering = random_ordering(lists, np.random.default_rng(seed))
    assert_up_to_date(ordering, lists)
    for node in nodes:
        scores, before = entries(lists, node), set(ordering.order[: ordering.place[node]].tolist())
        for other in set(nodes) - {node}:
            entry = entry_if_swapped(ordering, lists, node, other)
            score = -np.inf if entry == NONE else lists.scores[node, entry]
            assert score == best_among(scores, before ^ {other})


@each_case
def test_a_node_moves_to_the_best_of_all_places(seed, wide):
    lists, nodes = lists_and_nodes(seed, wide)
    rng, rng_state = np.random.default_rng(seed), rng_of(seed)
    for _ in range(1 if wide else 5):
        ordering = random_ordering(lists, rng)
        for node in rng.permutation(nodes)[:7].tolist():  # with no refresh between moves
            orders = orders_with_a_move(ordering.order.tolist(), node)
            move_nodes(ordering, lists, np.array([node]), COLD, rng_state)
            assert ordering.order.tolist() in orders
            assert ordering.scores.sum() == max(scores_of_orders(lists, orders))
            assert_up_to_date(ordering, lists)


@each_case
def test_hot_passes_keep_the_choices_up_to_date_whatever_earlier_work_left_behind(seed, wide):
    """The islands of a process share the scratch arrays, and `mentions`."""
    (lists, _), orders = lists_and_nodes(seed, wide), []
    for dirty in (False, True):
        ordering = random_ordering(lists, np.random.default_rng(seed))
        if dirty:
            ordering.gains[:], ordering.if_passed[:], lists.mentions[:] = -(1 << 50), 0, True
        nodes, temperatures = np.arange(len(lists.length)), np.array([30.0, 3.0, 0.3, 0]) * UNIT
        move_nodes(ordering, lists, nodes, temperatures, rng_of(seed))
        assert_up_to_date(ordering, lists)
        orders.append(ordering.order.tolist())
    assert orders[0] == orders[1]


def test_equally_good_places_are_equally_likely():
    lists, rng_state, places = lists_for(7), rng_of(0), []
    ordering = random_ordering(lists, np.random.default_rng(0))
    for _ in range(1400):
        arrange(ordering, lists, np.arange(7))
        move_nodes(ordering, lists, np.array([2]), COLD, rng_state)
        places.append(ordering.place[2])
    assert np.bincount(places) == pytest.approx([200] * 7, rel=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_above_zero_a_place_is_drawn_with_the_odds_of_its_score(seed):
    lists, rng_state, drawn = full_lists(random_problem(seed)), rng_of(seed), []
    ordering, node = random_ordering(lists, np.random.default_rng(0)), int(lists.length.argmax())
    start, temperature = ordering.order.copy(), 20.0 * UNIT
    scores = np.array(scores_of_orders(lists, orders_with_a_move(start.tolist(), node)))
    for _ in range(2000):
        arrange(ordering, lists, start)
        move_nodes(ordering, lists, np.array([node]), np.array([temperature]), rng_state)
        drawn.append(ordering.place[node])
    stretch = np.cumsum([False, *(scores[1:] != scores[:-1])])
    odds = np.exp((scores - scores.max()) / temperature) / np.bincount(stretch)[stretch]
    assert len(set(scores[np.isfinite(scores)])) > 1
    assert np.bincount(drawn, minlength=7) / 2000 == pytest.approx(odds / odds.sum(), abs=0.04)
