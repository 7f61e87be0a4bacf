"""Each part of the sampler beside a slow, obvious twin."""

from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from distbn.graph.parent_sets import NONE, as_row, as_tuple, no_parents
from distbn.posterior.agreement import compare
from distbn.posterior.arc_moves import make_arc_move
from distbn.posterior.blocks import Schedule, make_block
from distbn.posterior.enumeration import best_subsets
from distbn.posterior.growth import grow_lists
from distbn.posterior.lists import Families, make_lists, weigh
from distbn.posterior.plan import FIRST_ROUND, Plan
from distbn.posterior.records import Batches, Trace
from distbn.posterior.state import make_state
from distbn.posterior.swaps import decide_swap, find_regions
from distbn.posterior.sweeps import Moves, run_sweeps
from distbn.posterior.target import family_score, make_target, score_families
from distbn.posterior.tuning import tune_ladder
from distbn.posterior.visits import count_visits
from distbn.registry import find_score
from distbn.scoring.fixed_point import in_nats
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.posterior.support import exact_arcs
from tests.scoring.measured import random_columns, table_from


def target_of(nodes, rows):
    table = table_from(random_columns(1, [2] * nodes, rows, density=0.7)[0])
    return make_target(Problem(table, find_score("bdeu"), 0), 1.0)


def nats(target, node, parents):
    return in_nats(family_score(target, node, as_row(parents)))


def subsets(items):
    return [each for size in range(len(items) + 1) for each in combinations(items, size)]


def random_dag(rng, nodes):
    graph, order = no_parents(nodes), rng.permutation(nodes)
    for place, child in enumerate(order):
        graph[child] = as_row(rng.choice(order[:place], min(place, rng.integers(3)), replace=False))
    return graph


def as_networkx(graph):
    arcs = [(parent, child) for child, row in enumerate(graph) for parent in row if parent != NONE]
    return nx.compose(nx.empty_graph(len(graph), nx.DiGraph), nx.DiGraph(arcs))


def test_two_chains_that_swap_each_keep_their_own_distribution():
    """Sets of up to one parent are listed, so the hot chain's weights rest on cores."""
    target, nodes, ladder = target_of(4, 100), 4, (1.0, 0.3)
    listed = [(v, each) for v in range(nodes) for each in [(), *zip({*range(nodes)} - {v})]]
    scores = [family_score(target, node, as_row(parents)) for node, parents in listed]
    rows = np.array([as_row(parents) for _, parents in listed])
    lists = make_lists(Families(np.array([node for node, _ in listed]), rows, np.array(scores)))
    everyone = np.arange(nodes)
    schedule = Schedule(everyone, np.tile(everyone, (nodes, 1)), np.array([3]), np.full(nodes, 8))
    moves = Moves(target, lists, schedule, make_block(lists), make_arc_move(no_parents(nodes)))
    cold, hot = states = [make_state(no_parents(nodes), np.zeros(nodes, int)) for _ in ladder]
    weights, seen = [weigh(lists, each) for each in ladder], np.zeros((2, nodes, nodes + 1))
    rng, arcs = make_rng(np.random.SeedSequence(0)), np.zeros((1, nodes * nodes), np.int64)
    generator, rounds = np.random.default_rng(0), 6000
    for _ in range(rounds):
        for state, own in zip(states, weights, strict=True):
            score_families(target, state.graph, state.scores)
            run_sweeps(state, moves, own, arcs, rng)
        swapped = decide_swap(cold.graph, hot.graph, lists, ladder[0] - ladder[1], generator).nodes
        cold.graph[swapped], hot.graph[swapped] = hot.graph[swapped], cold.graph[swapped]
        for counts, state in zip(seen, states, strict=True):
            counts[everyone[:, None], state.graph] += 1 / rounds

    def tempered(inverse_temperature):
        def log_weight(node, parents):
            core = max(nats(target, node, each) for each in [(), *zip(parents)])
            return nats(target, node, parents) - (1 - inverse_temperature) * core

        return exact_arcs(nodes, log_weight).T

    expected = np.array(list(map(tempered, ladder)))
    assert np.abs(expected[0] - expected[1]).max() > 0.15
    assert seen[..., :-1] == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("seed", range(5))
def test_regions_are_the_strong_components_of_the_union(seed):
    rng, regions = np.random.default_rng(seed), np.zeros(30, np.int64)
    union = np.hstack([random_dag(rng, 30), random_dag(rng, 30)])
    find_regions(union, regions)
    found = {frozenset(np.flatnonzero(regions == each)) for each in regions}
    assert found == set(map(frozenset, nx.strongly_connected_components(as_networkx(union))))


def test_a_subset_gets_the_share_of_the_orderings_in_which_it_is_best():
    target, others = target_of(5, 500), [4, 1, 2, 3]
    best = Counter(
        frozenset(max(subsets(order[: order.index(0)]), key=lambda each: nats(target, 0, each)))
        for order in permutations([0, *others])
    )
    found = {frozenset(each): share for each, share in best_subsets(target, 0, np.array(others))}
    assert len(found) > 2
    assert found == pytest.approx({each: count / 120 for each, count in best.items()})


def listed_after(columns, arcs, child, sweeps):
    """The child's list, if the chains had stood at one graph."""
    problem = Problem(table_from(columns), find_score("bdeu"), 0)
    names, graph = problem.table.names, no_parents(problem.size)
    for name, parents in arcs.items():
        graph[names.index(name)] = as_row(map(names.index, parents))
    visits = count_visits(graph[None])
    (found,) = grow_lists(make_target(problem, 1.0), visits, [names.index(child)], sweeps)
    return [{names[parent] for parent in as_tuple(row)} for row in found.sets]


def test_the_two_parents_of_a_parity_are_listed_though_neither_helps_alone():
    columns = dict(
        zip("abcdefghijkl", np.random.default_rng(0).integers(0, 2, (12, 300)), strict=True)
    )
    columns["parity"] = columns["c"] ^ columns["j"]
    assert {"c", "j"} not in listed_after(columns, {}, "parity", sweeps=0)
    assert {"c", "j"} in listed_after(columns, {}, "parity", sweeps=10)


def test_three_parents_that_only_help_together_are_listed_though_a_child_helps_more():
    rng = np.random.default_rng(0)
    columns = dict(zip("abcdefghijkl", rng.integers(0, 2, (12, 400)), strict=True))
    columns["x"] = columns["c"] ^ columns["j"] ^ (columns["e"] & (rng.random(400) < 0.65))
    columns["y"] = columns["x"] ^ (rng.random(400) < 0.02)
    assert {"c", "e", "j"} in listed_after(columns, {"y": "x"}, "x", sweeps=10)


def test_a_narrow_table_has_all_its_parent_sets_listed():
    columns = dict(zip("abcde", np.random.default_rng(0).integers(0, 2, (5, 600)), strict=True))
    assert len(listed_after(columns, {}, "a", sweeps=0)) == 16


def test_a_copy_gets_the_parents_of_its_original():
    columns = dict(zip("abcdefg", np.random.default_rng(0).integers(0, 2, (7, 600)), strict=True))
    columns["x"] = columns["y"] = sum(columns[name] for name in "abcde") % 2
    assert set("abcde") in listed_after(columns, {"x": "abcde", "y": "x"}, "y", sweeps=0)


def test_a_trace_keeps_evenly_spaced_graphs_after_the_first_quarter():
    rng, trace = np.random.default_rng(0), Trace(capacity=20)
    graphs = np.array([random_dag(rng, 3) for _ in range(105)])
    for some in np.split(graphs, 15):
        arcs = np.where(some == NONE, NONE, np.arange(3)[:, None] * 3 + some)
        trace.add(arcs.reshape(len(some), -1))
    assert np.array_equal(trace.graphs(3, 16), graphs[24::8])


@pytest.mark.parametrize("stay", [0.5, 0.95])
def test_effective_sizes_match_those_of_chains_with_a_known_memory(stay):
    """Each of 20 arcs comes and goes by itself."""
    rng, estimates = np.random.default_rng(0), []
    for _ in range(2):
        present, batches = (rng.random((12_800, 20)) > stay).cumsum(axis=0) % 2, Batches()
        for epoch in np.split(np.where(present, np.arange(20), NONE), 128):
            batches.add(epoch)
        estimates.append(batches.estimate(100))
        assert estimates[-1].means == pytest.approx(present[3200:].mean(axis=0))
    agreement = compare(estimates)
    expected = 2 * 9600 * (1 - stay) / stay
    assert np.median(agreement.effective_sizes) == pytest.approx(expected, rel=0.3)
    assert agreement.gaps == pytest.approx(abs(estimates[0].means - estimates[1].means))


def test_ladders_that_stand_still_in_different_places_are_not_precise():
    estimates = []
    for arc in (1, 2):
        batches = Batches()
        for _ in range(8):
            batches.add(np.full((10, 1), arc))
        estimates.append(batches.estimate(10))
    agreement = compare(estimates)
    assert (agreement.gaps.tolist(), agreement.effective_sizes.round().tolist()) == ([1, 1], [1, 1])


def test_chains_swap_in_pairs_with_each_neighbour_in_their_ladder():
    plan = Plan(nodes=5, ladders=3, temperatures=4, most_sweeps=1, tolerance=None, round_sweeps=1)
    epochs = range(FIRST_ROUND + 1, FIRST_ROUND + 3)
    pairs = {(chain, plan.partner(chain, epoch), epoch) for chain in range(12) for epoch in epochs}
    pairs = {each for each in pairs if each[1] is not None}
    assert pairs == {(second, first, epoch) for first, second, epoch in pairs}
    assert {each[:2] for each in pairs if each[0] < each[1]} == {(n, n + 3) for n in range(9)}


def test_a_step_of_the_ladder_widens_if_its_swaps_are_easy():
    cold, middle, hot = tune_ladder(np.array([1, 0.7, 0.49]), np.array([0.9, 0.05]))
    assert cold == 1
    assert middle < 0.7 < hot / middle < 1
