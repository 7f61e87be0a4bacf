"""The steps that make ACO-B and ABC-B what they are, each against its slow and obvious form."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from distbn.data.table import Table, Variable
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.registry import find_algorithms, find_score
from distbn.search import abc_b
from distbn.search.colonies.guidance import ALL, add_guided_arcs, roulette
from distbn.search.colonies.neighbours import add_random_arcs, try_neighbours
from distbn.search.configuration import configure
from distbn.search.matrices.graphs import as_matrix
from distbn.search.problem import Problem
from tests.search.matrices.support import rng_of
from tests.search.support import (
    GO,
    arc_neighbours,
    is_acyclic,
    is_allowed,
    random_candidate,
    random_knowledge,
    score_of,
    set_of,
)
from tests.support import random_table

TABLE, SMALL = random_table(seed=4, variables=9, rows=400), random_table(seed=2, variables=5)
BLIND = {"exploitation": 0, "alpha": 0, "beta": 0}
"""Every candidate is as likely, which makes poor networks."""


def start(name, table=TABLE, knowledge=None, max_parents=15, **settings):
    (algorithm,) = configure(find_algorithms(name), settings, None)
    problem = Problem(table, find_score("k2"), 0, knowledge or Knowledge(), max_parents)
    return algorithm.start(problem, rng_of(0))


def gains(problem, network):
    """Of the candidates of guided addition, by (child, parent)."""
    return {
        (child, parent): total - network.total
        for (parent, child, _), total in arc_neighbours(problem, network.graph).items()
        if parent not in network.graph[child] and total > network.total
    }


def arcs_of(network):
    return set(map(tuple, np.argwhere(as_matrix(network.graph)).tolist()))


def add(search, network, most):
    add_guided_arcs(search.guide, network := network.copy(), ALL, most, search.rng, GO)
    assert network.total == search.problem.candidate(network.graph).total
    return network


def scatter_pheromone(search):
    pheromone = search.guide.pheromone
    pheromone[:] = np.random.default_rng(0).uniform(1, 9, pheromone.shape)
    return pheromone.copy()


class TestGuidedAddition:
    @pytest.mark.parametrize("ruled", [False, True])
    def test_a_greedy_ant_takes_the_largest_pheromone_times_gain_squared(self, ruled):
        rules = (random_knowledge(0, TABLE.names), 2) if ruled else ()
        search = start("aco-b", TABLE, *rules, exploitation=1, alpha=3)
        pheromone, expected = scatter_pheromone(search), search.required.copy()
        built = search.build(search.guide, GO)
        while found := gains(search.problem, expected):
            child, parent = max(found, key=lambda arc: pheromone[arc] * found[arc] ** 2)
            row = sorted(set_of(expected.graph[child]) | {parent})
            expected.graph[child, : len(row)] = row
            expected = search.problem.candidate(expected.graph)
        assert (arcs_of(built), built.total) == (arcs_of(expected), expected.total)

    def test_other_arcs_are_drawn_in_proportion_to_their_weights(self):
        search = start("aco-b", SMALL, exploitation=0.25, alpha=2, beta=0.5, local_evaporation=0)
        pheromone, empty = scatter_pheromone(search), search.required
        found = gains(search.problem, empty)
        weights = {arc: pheromone[arc] ** 2 * gain**0.5 for arc, gain in found.items()}
        expected = {arc: 0.75 * weight / sum(weights.values()) for arc, weight in weights.items()}
        expected[max(found, key=lambda arc: pheromone[arc] * found[arc] ** 0.5)] += 0.25
        drawn = Counter(arcs_of(add(search, empty, 1)).pop() for _ in range(1500))
        assert set(drawn) <= set(found)
        assert {arc: drawn[arc] / 1500 for arc in found} == approx(expected, abs=0.035)

    def test_an_arc_that_is_used_loses_pheromone(self):
        search = start("aco-b")
        before = scatter_pheromone(search)
        used = as_matrix(search.build(search.guide, GO).graph)
        assert search.guide.pheromone == approx(np.where(used, 0.6 * before + 0.4, before))

    def test_the_roulette_never_stops_at_a_weight_of_zero(self):
        rng = rng_of(0)
        assert {roulette(np.array([0, 1.0, 0, 3, 0]), rng) for _ in range(99)} == {1, 3}
        assert roulette(np.zeros(3), rng) == -1


@pytest.mark.parametrize(("name", "rho"), [("aco-b", 0.4), ("abc-b", 0.1)])
def test_a_generation_reinforces_only_the_best_networks_arcs(name, rho):
    search, first = (start(name, local_evaporation=0) for _ in range(2))
    first.start(GO)
    search.step(GO)
    level = 9 * first.best.total / search.best.total  # 1/|f(G*)| over τ₀
    expected = np.where(as_matrix(search.best.graph), 1 - rho + rho * level, 1)
    assert search.guide.pheromone == approx(expected)


class TestAcoB:
    def climbed(self, search):
        return max(arc_neighbours(search.problem, search.best.graph).values()) <= search.best.total

    def test_it_starts_from_greedy_addition(self):
        search, greedy = start("aco-b", exploitation=0), start("aco-b", exploitation=1)
        search.start(GO)
        assert search.best.total == greedy.build(greedy.guide, GO).total

    @pytest.mark.parametrize("when", [{"generations": 2}, {"climb_every": 2}])
    def test_ants_climb_at_the_end_or_when_it_is_due(self, when):
        search = start("aco-b", population=2, **BLIND, **when)
        search.start = lambda halt: None  # whose greedy network may need no climb
        for due in (False, True):
            search.step(GO)
            assert self.climbed(search) == due

    def test_ants_follow_an_immigrant(self):
        search, neighbour = start("aco-b", population=1, **BLIND), start("order-ga")
        neighbour.step(GO)
        search.admit(neighbour.best.copy())
        search.step(GO)
        assert ((search.guide.pheromone > 1) == as_matrix(neighbour.best.graph)).all()


def bee_neighbours(problem, graph):
    """Every network that one of the four operators makes: its score and operator, by its sets."""
    sets, changes = [set_of(row) for row in graph], []
    arcs = [(parent, child) for child in range(problem.size) for parent in sets[child]]
    for u, v in permutations(range(problem.size), 2):
        changes.append(("delete" if u in sets[v] else "add", {v: {u}}))
    changes += [("reverse", {b: {a}, a: {b}}) for a, b in arcs]
    for (a, b), (c, d) in permutations(arcs, 2):
        if c not in sets[b] and a not in sets[d]:
            changes.append(("move", {b: {a, c}, d: {a, c}}))
    found = {}
    for operator, toggled in changes:
        new = tuple(each ^ toggled.get(node, set()) for node, each in enumerate(sets))
        if is_acyclic(new) and all(is_allowed(problem, node, new[node]) for node in toggled):
            found[new] = sum(score_of(problem, *family) for family in enumerate(new)), operator
    return found


class TestAbcB:
    def test_a_bee_moves_only_to_better_neighbours_and_can_reach_the_best(self):
        operators, rng = set(), rng_of(0)
        for seed in range(6):
            knowledge = random_knowledge(seed, SMALL.names) if seed % 2 else None
            problem = start("abc-b", SMALL, knowledge, max_parents=2).problem
            source = random_candidate(problem, np.random.default_rng(seed))
            neighbours, reached = bee_neighbours(problem, source.graph), set()
            for _ in range(300):
                try_neighbours(moved := source.copy(), problem.scorer, problem.rules, rng, GO)
                if (moved.graph != source.graph).any():
                    total, operator = neighbours[sets := tuple(map(set_of, moved.graph))]
                    assert moved.total == total > source.total
                    reached.add(sets)
                    operators.add(operator)
            assert max(neighbours, key=neighbours.get) in reached
        assert operators >= {"add", "delete", "reverse"}

    def test_a_move_exchanges_the_parents_of_two_children(self):
        a, c = np.random.default_rng(0).integers(2, size=(2, 100), dtype=np.uint8)
        table = Table(tuple(Variable(name, ("0", "1")) for name in "abcd"), np.array([a, c, c, a]))
        problem, rng, reached = start("abc-b", table).problem, rng_of(0), set()
        crossed = problem.candidate(problem.graph_of(Dag("abcd", [("a", "b"), ("c", "d")])))
        for _ in range(5):
            try_neighbours(moved := crossed.copy(), problem.scorer, problem.rules, rng, GO)
            reached.add(problem.dag_of(moved.graph).arcs)
        assert reached == {(("a", "d"), ("c", "b"))}

    def test_sources_start_with_some_arcs_that_help(self):
        search = start("abc-b", start_arcs=0.5)
        problem, arcs = search.problem, set()
        search.start(GO)
        assert {len(arcs_of(source)) for source in search.sources} == {4}
        for _ in range(300):
            source = search.required.copy()
            add_random_arcs(source, 1, problem.scorer, problem.rules, search.rng, GO)
            arcs |= arcs_of(source)
        assert arcs == set(gains(problem, search.required))

    def test_fitness_runs_from_the_worst_source_to_the_best(self):
        assert abc_b.fitness(np.array([-30, -10, -25])) == approx([0.01, 1.01, 0.26])
        assert abc_b.fitness(np.array([-5, -5])) == approx([0.01, 0.01])

    @pytest.mark.parametrize("guided", [0, 1])
    def test_onlookers_crowd_to_the_best_source(self, guided):
        search = start("abc-b", guided=guided)
        search.admit(add(search, search.required, 1))
        before = scatter_pheromone(search)
        search.send_onlookers(GO)
        sizes = [len(arcs_of(source)) for source in search.sources]
        assert sizes[0] > 5 > max(sizes[1:])
        assert (search.guide.pheromone != before).any() == guided

    def test_every_source_has_an_employed_bee(self):
        search = start("abc-b")
        for _ in range(30):
            search.send_employed_bees(GO)
        assert search.totals.min() > search.required.total

    def test_a_scout_rebuilds_a_source_after_three_generations_without_a_gain(self):
        search, optimal = start("abc-b", population=1, **BLIND), start("order-ga")
        for _ in range(5):
            optimal.step(GO)
        search.step(GO)
        search.admit(optimal.best.copy())
        for idle in (1, 2, 0):
            assert search.totals[0] == optimal.best.total
            search.step(GO)
            assert search.idle[0] == idle
        assert search.totals[0] < search.best.total == optimal.best.total
        assert not gains(search.problem, search.sources[0])
