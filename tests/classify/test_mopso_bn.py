import moocore
import numpy as np
from scipy.special import expit

from distbn.classify.archive import Point, make_archive, offer
from distbn.classify.mopso_bn import Coefficients, MopsoSettings, Swarm, move, replaces
from distbn.graph.parent_sets import no_parents
from distbn.registry import find_classifier
from distbn.search.rng import make_rng, uniform
from tests.classify.support import classification, finished, started
from tests.support import random_table


def test_the_defaults_are_the_papers():
    settings, algorithm = MopsoSettings(), find_classifier("mopso-bn")
    assert (settings.population, settings.generations) == (100, 200)
    assert (settings.inertia, settings.cognitive, settings.social) == (0.4, 2.1, 2.0)
    assert (algorithm.islands, algorithm.topology) == (10, "none")


def test_a_move_follows_the_velocity_equation_and_the_sigmoid():
    draws = np.random.default_rng(0)
    position, best, leader = draws.random((3, 9, 9)) < 0.4
    velocity = draws.normal(size=(9, 9)).astype(np.float32)
    swarm = Swarm(position[None].copy(), velocity[None].copy(), best[None], np.zeros((1, 2), int))
    rng, same_rng = (make_rng(np.random.SeedSequence(1)) for _ in range(2))
    move(swarm, 0, leader, Coefficients(0.4, 2.1, 2.0), rng)

    expected = 0.4 * velocity.astype(float)
    for bit in np.ndindex(9, 9):
        for weight, guide in ((2.1, best), (2.0, leader)):
            if pull := int(guide[bit]) - int(position[bit]):
                expected[bit] += weight * uniform(same_rng) * pull
    np.testing.assert_allclose(swarm.velocities[0], expected, atol=1e-6)
    assert np.array_equal(swarm.positions[0], expit(position + expected) > 0.5)


def test_dominance_and_then_hypervolume_decide_a_personal_best():
    archive = make_archive(10, 1)
    end, knee, other_end = Point(0, 100), Point(20, 20), Point(100, 0)
    for point in (end, knee, other_end):
        offer(archive, no_parents(1), point)
    assert replaces(Point(30, 30), Point(40, 40), archive)
    assert not replaces(Point(40, 40), Point(30, 30), archive)
    assert replaces(knee, end, archive)
    assert not replaces(end, knee, archive)
    assert not replaces(Point(30, 30), end, archive)
    assert replaces(Point(30, 40), Point(40, 30), archive)  # a tie: neither contributes


def test_the_swarm_beats_as_many_random_networks():
    problem = classification(random_table(3, variables=12, rows=500))
    flown = finished(started(problem, "mopso-bn", population=30, generations=100))
    drawn = finished(started(problem, "mopso-bn", population=3000, generations=1))
    assert flown.evaluations == drawn.evaluations == 3000
    ours, theirs = (np.column_stack(each.front[1:3]) / 1.0 for each in (flown, drawn))
    reference = 1.1 * np.vstack([ours, theirs]).max(axis=0)
    assert moocore.hypervolume(ours, ref=reference) > moocore.hypervolume(theirs, ref=reference)


def test_the_parent_cap_holds():
    problem = classification(random_table(3, variables=12))
    search = finished(started(problem, "mopso-bn", generations=3, start_arcs=6, parent_cap=2))
    assert search.swarm.positions.sum(axis=2).max() == 2
