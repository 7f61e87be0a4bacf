import numpy as np

from distbn.graph.parent_sets import no_parents
from distbn.scoring.fixed_point import UNIT
from distbn.search.orderings.members import Members, child_of
from distbn.search.orderings.shared import joined
from distbn.search.problem import Candidate


def network(*nats):
    """Without arcs, so that each node is a region of its own."""
    return Candidate(no_parents(len(nats)), (np.array(nats) * UNIT).astype(np.int64))


def give(members, *children):
    """Each child is a member's number, and then its own scores."""
    members.replace_parents(joined([child_of(each, network(*nats)) for each, *nats in children]))


def population(*totals):
    members = Members(network(0), len(totals), lifetime=2)
    give(members, *enumerate(totals))
    return members


def totals_of(networks):
    return [each.total / UNIT for each in networks]


def test_members_start_expired_so_that_any_first_child_replaces_them():
    members = Members(network(0), 3, lifetime=2)
    give(members, (0, -5), (2, -5))
    assert totals_of(members) == [-5, 0, -5]
    assert [members.expired(each) for each in range(3)] == [False, True, False]


def test_a_child_must_beat_its_parent_and_differ_from_the_others_by_more_than_rounding():
    members = population(1, 2, 3, 4)
    give(members, (0, 7), (1, 1.5), (2, 7 + 1e-5), (3, 4 + 1e-5))
    assert totals_of(members) == [7, 2, 3, 4]


def test_a_member_takes_the_better_regions_of_each_child():
    members = Members(network(0, 0, 0), 1, lifetime=2)
    give(members, (0, 5, 5, 5), (0, 6, 0, 0), (0, 0, 0, 8))
    assert (members[0].scores / UNIT).tolist() == [6, 5, 8]


def test_a_member_expires_after_a_lifetime_of_children_that_were_no_better():
    members, expired = population(5), []
    for total in (1, 6, 1, 1, 2):
        give(members, (0, total))
        expired.append(members.expired(0))
    assert expired == [False, False, False, True, False]
    assert totals_of(members) == [2]


def test_a_child_that_was_bred_before_its_parent_expired_is_no_fresh_start():
    members = population(5)
    give(members, (0, 1), (0, 2), (0, 3))
    assert (totals_of(members), members.expired(0)) == ([5], True)


def test_a_new_best_network_replaces_the_best_member():
    members = population(1, 3, 2)
    members.include(network(9))
    members.include(network(2))
    assert totals_of(members) == [1, 9, 2]


def test_the_elite_are_copies_with_different_scores_the_best_first():
    members, best = population(1, 3, 2, 3, 5), network(5)
    assert totals_of(members.elite(best, 1)) == [5]
    assert totals_of(members.elite(best, 3)) == [5, 3, 2]
    elite = members.elite(best, 9)
    assert totals_of(elite) == [5, 3, 2, 1]
    for each in elite:
        each.scores[:] = 0
    assert totals_of([best, *members]) == [5, 1, 3, 2, 3, 5]
