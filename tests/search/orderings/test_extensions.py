import numpy as np
import pytest

from distbn.graph.parent_sets import NONE, as_row
from distbn.scoring.cache import make_keys
from distbn.search.orderings.extensions import (
    MOST_KEPT,
    best_extensions,
    make_extensions,
    store_sweeps,
    take_sweeps,
)
from distbn.search.orderings.shared import joined
from tests.search.orderings.support import binary_problem
from tests.search.support import random_problem, score_of


def cache_for(problem, slots):
    return make_extensions(problem.size)._replace(keys=make_keys(slots))


def random_families(problem, rng, count):
    drawn = [rng.permutation(problem.size)[: rng.integers(1, 4)].tolist() for _ in range(count)]
    return [(node, set(base)) for node, *base in drawn]


def assert_lists_best_extensions(problem, extensions, node, base):
    counted = problem.scorer.evaluations[0]
    slot = best_extensions(extensions, problem.scorer, problem.rules, node, as_row(base))
    others = set(np.flatnonzero(problem.rules.optional[node]).tolist()) - base
    assert problem.scorer.evaluations[0] - counted == 1 + len(others)  # whether cached or not
    assert extensions.base_scores[slot] == score_of(problem, node, base)
    count = extensions.added[slot].tolist().index(NONE)
    found = zip(extensions.added[slot, :count], extensions.scores[slot, :count], strict=True)
    scores = [(other, score_of(problem, node, base | {other})) for other in sorted(others)]
    better = [pair for pair in scores if pair[1] > score_of(problem, node, base)]
    assert list(found) == sorted(better, key=lambda pair: -pair[1])[:MOST_KEPT]
    return count


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("slots", [2, 1024])
def test_the_best_extensions_under_a_cache_of_any_size(seed, slots):
    problem = random_problem(seed)
    extensions = cache_for(problem, slots)
    for family in random_families(problem, np.random.default_rng(seed), 60):
        assert_lists_best_extensions(problem, extensions, *family)


def test_only_the_best_of_many_extensions_are_kept():
    rng = np.random.default_rng(0)
    problem, _ = binary_problem((rng.random(200) < 0.5) ^ (rng.random((70, 200)) < 0.1))
    assert assert_lists_best_extensions(problem, make_extensions(70), 5, set()) == MOST_KEPT


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("slots", [8, 1024])
def test_the_sweeps_of_other_processes_change_no_result_even_if_they_share_slots(seed, slots):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    caches, families = [cache_for(problem, slots) for _ in range(3)], []
    for cache in caches:
        for family in random_families(problem, rng, 10):
            assert_lists_best_extensions(problem, cache, *family)
            families.append(family)
    store_sweeps(caches[0], joined([take_sweeps(cache) for cache in caches[1:]]))
    for family in reversed(families):
        assert_lists_best_extensions(problem, caches[0], *family)


def test_a_sweep_is_passed_on_once_and_spares_its_receiver_the_work():
    problem = random_problem(0)
    sender, receiver = make_extensions(problem.size), make_extensions(problem.size)
    assert_lists_best_extensions(problem, sender, 3, {1, 4})
    sweeps = take_sweeps(sender)
    assert (sweeps.nodes.size, take_sweeps(sender).nodes.size) == (1, 0)
    store_sweeps(receiver, sweeps)
    assert_lists_best_extensions(problem, receiver, 3, {1, 4})
    assert take_sweeps(receiver).nodes.size == 0
