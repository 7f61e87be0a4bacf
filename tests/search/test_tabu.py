import pytest

from distbn.run.lineup import line_up
from distbn.search.registry import find_algorithms
from tests.search.matrices.support import rng_of
from tests.search.support import GO, arc_neighbours, random_problem

SEEDS = range(20)


def best_of(name, problem, generations=None):
    (entrant,) = line_up(find_algorithms(name), {}, generations)
    search = entrant.start(problem, rng_of(0))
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
    (entrant,) = line_up(find_algorithms("tabu"), {}, 2)
    search, halt, shakes = entrant.start(random_problem(0), rng_of(0)), GO.copy(), []
    search.step(halt)

    def shake_until_the_limit(*arguments):
        shakes.append(arguments)
        halt[0] = True

    monkeypatch.setattr(search, "_shake", shake_until_the_limit)
    search.step(halt)
    assert len(shakes) == 1
