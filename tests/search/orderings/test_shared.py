"""The state that a team shares, and that neither placement nor a restore changes a result."""

from copy import deepcopy

import numpy as np
import pytest

from distbn.graph.parent_sets import NONE, as_row
from distbn.search.cooperation import Team
from distbn.search.order_ga import OrderGA, OrderGASettings
from distbn.search.orderings.lists import Families, offer
from distbn.search.orderings.shared import combine
from tests.search.matrices.support import rng_of
from tests.search.orderings.support import all_entries, assert_legal, empty_lists, entries
from tests.search.support import GO, random_problem
from tests.support import slow

SETTINGS, ISLANDS = OrderGASettings(population=4, lifetime=2, annealing=10), 3


def team_on(problem, hosts):
    """Each host has its own caches and its own copy of the shared state."""
    problems = [deepcopy(problem) for _ in range(hosts)]
    shared = [OrderGA.make_shared(each, SETTINGS) for each in problems]
    teams = [Team(shared[rank % hosts], rank, ISLANDS) for rank in range(ISLANDS)]
    return [OrderGA(problems[t.rank % hosts], SETTINGS, rng_of(t.rank), t) for t in teams]


def step(islands):
    for island in islands:
        island.step(GO)


def exchange(islands):
    findings = combine([island.findings() for island in islands])
    for shared in {island.shared for island in islands}:
        shared.absorb(findings)
    for island in islands:
        island.catch_up()


def after_epochs(problem, count):
    islands = team_on(problem, 1)
    for _ in range(count):
        step(islands)
        exchange(islands)
    return islands


def moved(islands, hosts):
    restored = team_on(islands[0].problem, hosts)
    for old, new in zip(islands, restored, strict=True):
        new.shared.restore(islands[0].shared.save())
        new.restore(old.save())
    return restored


def state_of(*parts):
    saved = [part.save() for part in parts]
    return [{name: (each.shape, each.tobytes()) for name, each in part.items()} for part in saved]


def test_a_restored_state_equals_the_saved_one_whatever_it_replaces():
    problem = random_problem(1, 12)
    source = after_epochs(problem, 4)[0].shared
    nothing = Families(np.arange(0), source.best.graph[:0], np.arange(0))
    for epochs in (0, 7):
        target = after_epochs(problem, epochs)[0].shared
        target.restore(source.save())
        target.begin_turn(nothing)
        assert state_of(target) == state_of(source)
        assert all_entries(target.working_lists) == all_entries(source.lists)
        assert target.version == 4
        for node in range(problem.size):
            parents = frozenset().union(*entries(source.lists, node))
            assert target.working_lists.mentions[list(parents), node].all()


def test_a_turn_begins_with_the_shared_sets_and_the_islands_own_and_no_others():
    problem = random_problem(0)
    shared, wanted = OrderGA.make_shared(problem, SETTINGS), empty_lists(problem)
    offer(shared.working_lists, 0, as_row([1]), 0)
    for lists in (shared.lists, wanted):
        offer(lists, 2, as_row([3]), 0)
    offer(wanted, 4, as_row([5]), 0)
    shared.begin_turn(Families(np.array([4]), as_row([5])[None], np.array([0])))
    assert all_entries(shared.working_lists) == all_entries(wanted)


def test_the_shared_state_stands_still_during_an_epoch():
    islands = after_epochs(random_problem(0, 20), 2)
    before = state_of(islands[0].shared)
    step(islands * 2)
    assert state_of(islands[0].shared) == before
    assert len(islands[0].findings().families.nodes)


def test_the_islands_first_fit_their_own_nodes_and_no_gain_is_lost_when_they_combine():
    problem = random_problem(0, 260)
    step(islands := team_on(problem, 1))
    best = combine([island.findings() for island in islands]).best
    assert_legal(islands[0].problem, best)
    for rank, island in enumerate(islands):
        assert set(np.flatnonzero(island.best.graph[:, 0] != NONE) % ISLANDS) == {rank}
    assert best.total == np.max([island.best.scores for island in islands], axis=0).sum()


def test_findings_may_be_read_only():
    step(islands := team_on(random_problem(0), 1))
    findings = combine([island.findings() for island in islands])
    for array in (array for part in findings for array in part):
        array.flags.writeable = False
    islands[0].shared.absorb(findings)
    islands[0].catch_up()
    islands[0].step(GO)
    assert islands[0].best.total >= findings.best.total


@pytest.mark.parametrize(("seed", "variables"), [(0, 9), (1, 25), (8, 70), slow(16, 260)])
@pytest.mark.parametrize("epoch", [1, 2])
def test_islands_that_are_restored_elsewhere_after_each_step_go_the_same_way(
    seed, variables, epoch
):
    problem = random_problem(seed, variables)
    still, moving = team_on(problem, 1), team_on(problem, ISLANDS)
    for generation in range(1, 7):
        step(still)
        step(moving[::-1])
        moving = moved(moving, 2 + generation % 2)
        if generation % epoch == 0:
            exchange(still)
            exchange(moving)
        assert state_of(*moving, moving[-1].shared) == state_of(*still, still[0].shared)
