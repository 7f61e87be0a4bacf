import pytest

from distbn.registry import find_algorithms
from distbn.search.configuration import configure
from tests.search.matrices.support import rng_of
from tests.search.support import GO, arc_neighbours, random_problem

SEEDS = range(20)


def best_of(name, problem, generations=None):
    (algorithm,) = configure(find_algorithms(name), {}, generations)
    search = algorithm.start(problem, rng_of(0))
    while not search.finished:
        search.step(GO)
    return search.best


@pytest.mark.parametrize("name", ["hc", "tabu"])
@pytest.mark.parametrize("generations", [1, 3])
def test_no_single_move_improves_the_result(name, generations):
    for seed in SEEDS:
        problem = random_problem(seed, variables=9)
        best = best_of(name, problem, generations)
        assert max(arc_neighbours(problem, best.graph).values()) <= best.total, seed


@pytest.mark.parametrize(("name", "generations"), [("tabu", 1), ("hc", 5)])
def test_memory_and_restarts_never_lose_to_one_climb_and_sometimes_win(name, generations):
    problems = [random_problem(seed, variables=12) for seed in SEEDS]
    gains = [
        best_of(name, each, generations).total - best_of("hc", each).total for each in problems
    ]
    assert min(gains) >= 0
    assert max(gains) > 0


def test_shaking_stops_when_the_time_is_up(monkeypatch):
    (algorithm,) = configure(find_algorithms("tabu"), {}, 2)
    search, halt, shakes = algorithm.start(random_problem(0), rng_of(0)), GO.copy(), []
    search.step(halt)

    def shake_until_the_limit(*arguments):
        shakes.append(arguments)
        halt[0] = True

    monkeypatch.setattr(search, "_shake", shake_until_the_limit)
    search.step(halt)
    assert len(shakes) == 1
