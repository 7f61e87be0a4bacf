"""How sets get into the lists: extensions of the chosen ones, enumeration, and random steps."""

from math import comb

import numpy as np
import pytest

from distbn.data.table import Table
from distbn.graph.parent_sets import NONE, as_row
from distbn.registry import find_score
from distbn.scoring.cache import make_keys
from distbn.search.orderings.climber import Climber
from distbn.search.orderings.exploration import (
    ENUMERATED_FAMILIES,
    enumeration_depth,
    offer_reversal,
    offer_small_sets,
    perturb,
)
from distbn.search.orderings.extensions import MOST_KEPT, best_extensions, make_extensions
from distbn.search.orderings.growth import grow_lists
from distbn.search.orderings.ordering import total_score
from distbn.search.problem import Problem
from tests.scoring.support import table_of
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import (
    all_families,
    best_among,
    empty_lists,
    entries,
    full_lists,
    random_ordering,
    undominated,
)
from tests.search.support import (
    GO,
    is_acyclic,
    is_allowed,
    random_candidate,
    random_problem,
    score_of,
    set_of,
)

each_seed = pytest.mark.parametrize("seed", range(10))


def assert_lists_best_extensions(problem, extensions, node, base):
    arguments = problem.scorer, problem.rules, node, as_row(base)
    slot = best_extensions(extensions, *arguments)
    count = extensions.added[slot].tolist().index(NONE)
    found = zip(extensions.added[slot, :count], extensions.scores[slot, :count], strict=True)
    others = set(np.flatnonzero(problem.rules.optional[node]).tolist()) - base
    scores = [(other, score_of(problem, node, base | {other})) for other in sorted(others)]
    better = [pair for pair in scores if pair[1] > score_of(problem, node, base)]
    assert list(found) == sorted(better, key=lambda pair: -pair[1])[:MOST_KEPT]
    return count


@each_seed
@pytest.mark.parametrize("slots", [2, 1024])
def test_the_best_extensions_under_a_cache_of_any_size(seed, slots):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    extensions = make_extensions(problem.size)._replace(keys=make_keys(slots))
    for _ in range(60):
        node, *base = rng.permutation(problem.size)[: rng.integers(1, 4)].tolist()
        assert_lists_best_extensions(problem, extensions, node, set(base))


def test_only_the_best_of_many_extensions_are_kept():
    table, rng = table_of([2] * 70, rows=200), np.random.default_rng(0)
    copies = (rng.random(200) < 0.5) ^ (rng.random((70, 200)) < 0.1)
    problem = Problem(Table(table.variables, copies.astype(np.uint8)), find_score("bic"), 0)
    assert assert_lists_best_extensions(problem, make_extensions(70), 5, set()) == MOST_KEPT


@each_seed
def test_growth_finds_the_best_set_one_addition_removal_or_exchange_away(seed):
    problem = random_problem(seed)
    lists, ordering = empty_lists(problem), random_ordering(problem, np.random.default_rng(seed))
    tools = make_extensions(problem.size), problem.scorer, problem.rules, GO
    families = [all_families(problem, node) for node in range(problem.size)]
    for _ in range(4):
        total_score(ordering, lists)
        chosen = [set_of(row) for row in ordering.graph]
        grow_lists(ordering, lists, *tools)
        total_score(ordering, lists)
        for node, scores in enumerate(families):
            near = {
                parents: score
                for parents, score in scores.items()
                if max(len(parents - chosen[node]), len(chosen[node] - parents)) <= 1
            }
            before = ordering.order[: ordering.place[node]].tolist()
            assert ordering.scores[node] >= best_among(near, before)
            assert entries(lists, node).items() <= scores.items()


@each_seed
@pytest.mark.parametrize("depth", [0, 2, 6])
def test_enumeration_lists_every_set_that_beats_its_subsets(seed, depth):
    problem = random_problem(seed)
    lists = empty_lists(problem)
    for node in range(problem.size):
        offer_small_sets(lists, problem.scorer, problem.rules, node, depth, GO)
        most = depth + len(set_of(problem.rules.required[node]))
        small = {s: score for s, score in all_families(problem, node).items() if len(s) <= most}
        assert entries(lists, node) == undominated(small)


@pytest.mark.parametrize(("nodes", "depth"), [(2, 1), (12, 11), (37, 2), (38, 1), (5000, 0)])
def test_enumeration_goes_as_deep_as_its_budget_allows(nodes, depth):
    assert enumeration_depth(nodes) == depth
    assert nodes * sum(comb(nodes - 1, size) for size in range(depth + 1)) <= ENUMERATED_FAMILIES


@each_seed
def test_a_random_step_obeys_the_rules_and_adds_at_most_one_parent(seed):
    problem, rng_state, changes = random_problem(seed), rng_of(seed), set()
    lists, start = full_lists(problem), random_candidate(problem, np.random.default_rng(seed))
    for node in [*range(problem.size)] * 20:
        row, before = start.graph[node].copy(), set_of(start.graph[node])
        perturb(row, lists, problem.rules, node, rng_state)
        assert np.array_equal(row, as_row(set_of(row)))
        assert is_allowed(problem, node, set_of(row))
        changes.add((len(set_of(row) - before), bool(before - set_of(row))))
    assert changes == {(0, False), (0, True), (1, False), (1, True)}


@each_seed
def test_a_climb_from_a_networks_ordering_ends_no_lower(seed):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    climber, candidate = Climber(problem, rng_of(seed)), random_candidate(problem, rng)
    for _ in range(4):
        climber.offer_distant_sets(candidate, GO)
        climbed = climber.climb(climber.order_of(candidate), GO)
        sets = [set_of(row) for row in climbed.graph]
        assert is_acyclic(sets)
        assert all(is_allowed(problem, *family) for family in enumerate(sets))
        assert problem.candidate(climbed.graph).total == climbed.total >= candidate.total
        candidate = climbed


@each_seed
def test_a_reversal_offers_each_end_the_parents_of_the_other(seed):
    problem = random_problem(seed)
    graph = random_candidate(problem, np.random.default_rng(seed)).graph
    for child, slot in np.argwhere(graph != NONE).tolist():
        parent, lists = int(graph[child, slot]), empty_lists(problem)
        offer_reversal(lists, problem.scorer, problem.rules, graph, parent, child)
        above, beside = set_of(graph[parent]), set_of(graph[child]) - {parent}
        wanted = {
            child: [above, above | beside],
            parent: [beside | {child}, above | beside | {child}],
        }
        for node, sets in wanted.items():
            listed, scores = entries(lists, node), all_families(problem, node)
            assert listed.items() <= scores.items()
            for parents in set(sets) & set(scores):
                assert best_among(listed, parents) >= scores[parents]


@each_seed
def test_annealing_ends_in_a_legal_network_that_fits_better_than_a_random_one(seed):
    problem = random_problem(seed)
    start = random_candidate(problem, np.random.default_rng(seed))
    cooled = Climber(problem, rng_of(seed)).anneal(start, 30, GO)
    sets = [set_of(row) for row in cooled.graph]
    assert is_acyclic(sets)
    assert all(is_allowed(problem, *family) for family in enumerate(sets))
    assert problem.candidate(cooled.graph).total == cooled.total > start.total
