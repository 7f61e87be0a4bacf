"""Cycle repair and caps, against their definitions."""

import itertools
from functools import cache
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.graph.parent_sets import no_parents
from distbn.search.matrices.caps import limit_children, limit_parents
from distbn.search.matrices.cycles import (
    break_cycles,
    dfs_order,
    feedback_order,
    find_cycle,
    follow_order,
)
from distbn.search.matrices.evaluation import make_repair, repair_graph
from distbn.search.matrices.graphs import as_matrix, as_parent_sets
from distbn.search.problem import make_rules
from tests.scoring.support import scorer_of, table_of
from tests.search.matrices.support import arcs_of, free_rules, matrix, random_matrix, rng_of

seeds = st.integers(0, 10_000)


@cache
def scorer_for(nodes, states=2):
    return scorer_of(table_of([states] * nodes, rows=5), "bic")


def digraph(arcs):
    return nx.from_numpy_array(arcs.T, create_using=nx.DiGraph)


@given(seeds)
def test_matrices_and_parent_sets_hold_the_same_arcs(seed):
    arcs = random_matrix(seed)
    graph = as_parent_sets(arcs)
    assert [row[row >= 0].tolist() for row in graph] == [np.flatnonzero(r).tolist() for r in arcs]
    assert (as_matrix(graph) == arcs).all()


@given(seeds)
def test_a_cycle_is_found_exactly_when_there_is_one(seed):
    arcs = random_matrix(seed)
    cycle = find_cycle(arcs, rng_of(seed))
    assert (len(cycle) == 0) == nx.is_directed_acyclic_graph(digraph(arcs))
    assert len(set(cycle)) == len(cycle)
    assert all(arcs[cycle[place - 1], cycle[place]] for place in range(len(cycle)))


@given(seeds)
def test_the_feedback_order_is_one_that_eades_lin_and_smyth_could_build(seed):
    arcs = random_matrix(seed)
    order, graph = feedback_order(arcs, rng_of(seed)).tolist(), digraph(arcs)
    assert sorted(order) == list(range(len(arcs)))

    def can_build(order):
        rest = graph.subgraph(order)
        if not order:
            return True
        if rest.out_degree(order[-1]) == 0:
            return can_build(order[:-1])
        if rest.in_degree(order[0]) == 0:
            return can_build(order[1:])
        surplus = {node: rest.out_degree(node) - rest.in_degree(node) for node in rest}
        no_ends = all(rest.in_degree(node) and rest.out_degree(node) for node in rest)
        return no_ends and surplus[order[0]] == max(surplus.values()) and can_build(order[1:])

    assert can_build(order)


@given(seeds)
def test_only_arcs_on_cycles_run_against_the_depth_first_order(seed):
    arcs = random_matrix(seed)
    place = np.argsort(dfs_order(arcs, rng_of(seed)))
    for parent, child in arcs_of(arcs):
        assert place[parent] < place[child] or nx.has_path(digraph(arcs), child, parent)


@pytest.mark.parametrize(("reversal", "expected"), [(0, set()), (1, {(0, 2)})])
def test_a_back_arc_is_deleted_or_reversed(reversal, expected):
    arcs = matrix(3, (0, 1), (1, 2), (2, 0))
    follow_order(arcs, np.arange(3), free_rules(3), reversal, rng_of(0))
    assert arcs_of(arcs) == {(0, 1), (1, 2)} | expected


def test_a_node_on_the_cycle_becomes_a_sink():
    outcomes = set()
    for seed in range(40):
        arcs = matrix(4, (0, 1), (1, 2), (2, 0), (0, 3))
        break_cycles(arcs, free_rules(4), True, rng_of(seed))
        outcomes.add(frozenset(arcs_of(arcs)))
    assert outcomes == {
        frozenset({(1, 0), (1, 2), (2, 0), (3, 0)}),
        frozenset({(0, 1), (2, 1), (2, 0), (0, 3)}),
        frozenset({(0, 1), (1, 2), (0, 2), (0, 3)}),
    }


def repair_for(rules, cycles, **options):
    nodes = len(rules.required)
    problem = SimpleNamespace(size=nodes, rules=rules, scorer=scorer_for(nodes))
    return make_repair(problem, cycles, **options)


@pytest.mark.parametrize("cycles", ["feedback-arcs", "back-arcs", "random-arc"])
def test_each_arc_of_a_ring_is_as_likely_to_go(cycles):
    ring, lost = {(0, 1), (1, 2), (2, 3), (3, 0)}, []
    for seed in range(400):
        arcs = matrix(4, *ring)
        repair_graph(arcs, repair_for(free_rules(4), cycles), rng_of(seed))
        (arc,) = ring - arcs_of(arcs)
        lost.append(arc)
    assert all(70 < lost.count(arc) < 130 for arc in ring)


@pytest.mark.parametrize("cycles", ["feedback-arcs", "back-arcs", "random-arc", "sink"])
@given(seed=seeds)
def test_repair_gives_a_valid_dag_and_then_changes_nothing(cycles, seed):
    arcs, rng = random_matrix(seed, nodes=8), np.random.default_rng(seed)
    chain = rng.permutation(8)
    required = matrix(8, *itertools.pairwise(chain[:4]))
    optional = (rng.random((8, 8)) < 0.8) & ~required & ~required.T & ~np.eye(8, dtype=bool)
    rules = make_rules(as_parent_sets(required), optional, 3)
    repair = repair_for(rules, cycles, reversal=0.5, child_cap=2)
    repair_graph(arcs, repair, rng_of(seed))
    assert nx.is_directed_acyclic_graph(digraph(arcs))
    assert (arcs >= required).all() and (arcs <= required | optional).all()
    assert arcs.sum(axis=1).max() <= 3 and arcs.sum(axis=0).max() <= 2
    again = arcs.copy()
    repair_graph(again, repair, rng_of(seed + 1))
    assert (again == arcs).all()


@given(seeds)
def test_the_parents_of_most_weight_stay(seed):
    arcs, rng = random_matrix(seed, nodes=8), np.random.default_rng(seed)
    weights, caps = rng.random((8, 8)), rng.integers(1, 4, 8)
    expected = [
        sorted(sorted(np.flatnonzero(row), key=lambda parent: -weight[parent])[:cap])
        for row, weight, cap in zip(arcs, weights, caps, strict=True)
    ]
    limit_parents(arcs, free_rules(8), scorer_for(8), caps, weights, rng_of(seed))
    assert [list(np.flatnonzero(row)) for row in arcs] == expected


def test_tied_parents_and_surplus_children_go_at_random():
    parents, children = np.zeros(4), np.zeros(4)
    for seed in range(400):
        arcs = matrix(5, (1, 0), (2, 0), (3, 0), (4, 0))
        out = arcs.T.copy()
        two = np.full(5, 2)
        limit_parents(arcs, free_rules(5), scorer_for(5), two, np.zeros((5, 5)), rng_of(seed))
        limit_children(out, free_rules(5), 2, rng_of(seed))
        assert arcs.sum() == out.sum() == 2
        parents += arcs[0, 1:]
        children += out[1:, 0]
    assert np.abs(np.array([parents, children]) - 200).max() < 40


def test_parents_are_dropped_until_the_table_fits():
    arcs = matrix(5, (1, 0), (2, 0), (3, 0), (4, 0))
    rules = make_rules(no_parents(5), ~np.eye(5, dtype=bool), 15)
    limit_parents(
        arcs, rules, scorer_for(5, states=100), np.full(5, 15), np.zeros((5, 5)), rng_of(0)
    )
    assert arcs.sum() == 2
