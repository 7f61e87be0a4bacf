import numpy as np
import pytest

from distbn.graph.parent_sets import linearise
from distbn.scoring.fixed_point import UNIT
from distbn.search.orderings.climber import Climber
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import (
    all_families,
    assert_legal,
    assert_lists_are_legal,
    empty_lists,
)
from tests.search.support import GO, random_candidate, random_problem, set_of

each_seed = pytest.mark.parametrize("seed", range(10))


def climber_and_start(seed, variables=7):
    problem = random_problem(seed, variables)
    start = random_candidate(problem, np.random.default_rng(seed))
    return Climber(problem, empty_lists(problem), rng_of(seed)), start


@each_seed
def test_fitting_ends_where_no_step_within_the_ordering_helps_and_leaves_other_nodes(seed):
    climber, _ = climber_and_start(seed)
    problem, preferred, order = climber.problem, climber.random_order(), np.arange(7)
    linearise(problem.rules.required, preferred, order)
    fitted = climber.fit_parents(preferred, np.arange(2, 7), GO)
    assert_legal(problem, fitted)
    assert np.array_equal(fitted.graph[:2], problem.rules.required[:2])
    for node in range(2, 7):
        chosen, before = set_of(fitted.graph[node]), set(order[: order.tolist().index(node)])
        assert fitted.scores[node] == max(
            score
            for parents, score in all_families(problem, node).items()
            if parents <= before and max(len(parents - chosen), len(chosen - parents)) <= 1
        )


def test_an_island_with_no_nodes_of_its_own_fits_nothing():
    climber, _ = climber_and_start(1)
    fitted = climber.fit_parents(climber.random_order(), np.arange(0), GO)
    assert np.array_equal(fitted.graph, climber.problem.rules.required)


@each_seed
def test_a_climb_from_a_networks_ordering_ends_no_lower(seed):
    climber, candidate = climber_and_start(seed)
    for _ in range(4):
        climbed = climber.climb(climber.order_of(candidate), GO)
        assert_legal(climber.problem, climbed)
        assert climbed.total >= candidate.total
        candidate = climbed


@each_seed
@pytest.mark.parametrize("passes", [0, 1, 30])
def test_annealing_ends_in_a_legal_network_that_fits_better_than_a_random_one(seed, passes):
    (climber, start), nodes = climber_and_start(seed), np.arange(7)
    cooled = climber.anneal(start, nodes, 20.0 * UNIT, passes, GO)
    assert_legal(climber.problem, cooled)
    assert_lists_are_legal(climber.problem, climber.lists)
    assert cooled.total > start.total
    assert nodes.tolist() == list(range(7))


def test_a_hot_pass_may_lose_a_good_network_and_annealing_without_passes_never_does():
    losses = [0, 0]
    for seed in range(10):
        climber, start = climber_and_start(seed, 20)
        for passes in [0, 1] * 15:
            cooled = climber.anneal(start, np.arange(20), 1000.0 * UNIT, passes, GO)
            losses[passes] += cooled.total < start.total
            start = max(start, cooled, key=lambda network: network.total)
    assert losses[0] == 0
    assert losses[1] > 20


@pytest.mark.parametrize("operator", ["mutation", "crossover", "annealing"])
def test_each_operator_leaves_local_optima_where_climbing_stays(operator):
    escapes = 0
    for seed in range(10):
        climber, mate = climber_and_start(seed, 20)
        parent = mate
        for _ in range(10):
            parent = climber.climb(climber.order_of(parent), GO)
        before, children = parent.copy(), []
        for _ in range(10):
            if operator == "annealing":
                children.append(climber.anneal(parent, np.arange(20), 20.0 * UNIT, 30, GO))
            else:
                children.append(climber.vary(parent, mate if operator == "crossover" else None, GO))
            assert_legal(climber.problem, children[-1])
        assert np.array_equal(parent.graph, before.graph)
        escapes += max(child.total for child in children) > parent.total + UNIT // 10
    assert escapes >= 5


@each_seed
def test_a_halted_climber_scores_nothing_and_still_returns_legal_networks(seed):
    (climber, start), nodes = climber_and_start(seed), np.arange(7)
    counted = climber.problem.scorer.evaluations[0]
    networks = [
        climber.fit_parents(climber.random_order(), nodes, ~GO),
        climber.vary(start, None, ~GO),
        climber.vary(start, start, ~GO),
        climber.anneal(start, nodes, 20.0 * UNIT, 30, ~GO),
    ]
    assert climber.problem.scorer.evaluations[0] == counted
    assert min(networks[2].total, networks[3].total) >= start.total
    for network in networks:
        assert_legal(climber.problem, network)
