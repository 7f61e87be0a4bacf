"""What holds for every registered algorithm, with and without +refine."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest

import distbn
from distbn import jit
from distbn.data.table import Table, Variable
from distbn.extend import AlgorithmContract
from distbn.registry import ALGORITHMS, find_algorithms, find_score
from distbn.run.population import IslandFactory
from distbn.search.configuration import configure
from distbn.search.curve import recording
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.scoring.measured import random_columns, table_from
from tests.search.support import is_acyclic, is_allowed, random_knowledge, score_of, set_of
from tests.support import as_frame, random_table

NAMES = [*ALGORITHMS, *(f"{name}+refine" for name in ALGORITHMS if name != "order-ga")]
TABLE = random_table(seed=3, variables=9, rows=400)
TABLES = {
    "discrete": TABLE,
    "gaussian": table_from(random_columns(1, [0] * 8)[0]),
    "mixed": table_from(random_columns(1, [2, 0, 3, 0, 0, 2, 0, 2])[0]),
}

pytestmark = pytest.mark.parametrize("name", NAMES)


class TestContract(AlgorithmContract):
    @pytest.fixture(autouse=True)
    def _algorithm(self, name):
        self.algorithm = name


def test_python_calls_no_subkernel_which_a_first_run_would_compile_on_the_clock(name, monkeypatch):
    called, call = set(), jit.Kernel.__call__
    monkeypatch.setattr(jit.Kernel, "__call__", lambda *given: called.add(given[0]) or call(*given))
    distbn.learn(as_frame(TABLE), algorithm=name, generations=2, workers=1)
    assert called
    assert not [each.__name__ for each in called if each not in jit._preloaded]


def test_required_arcs_outnumber_a_methods_own_caps(name):
    required = [(parent, "v000") for parent in TABLE.names[1:7]]
    settings = {"parent_cap": 2} if "parent_cap" in settings_of(name) else {}
    result = distbn.learn(
        as_frame(TABLE),
        algorithm=name,
        generations=2,
        knowledge={"required": required},
        set=settings,
    )
    assert set(required) <= set(result.network.arcs)


@pytest.mark.parametrize("varied", [0, 1, 2])
def test_tables_with_little_or_nothing_to_learn(name, varied):
    frame = as_frame(random_table(seed=1, variables=3, rows=40))
    frame.iloc[:, varied:] = "same"
    result = distbn.learn(frame, algorithm=name, generations=3, score="bic")
    assert result.network.variables == list(frame)
    assert result.score == distbn.score(result.network, frame)
    assert all(set(arc) <= set(frame.columns[:varied]) for arc in result.network.arcs)


def test_a_tie_does_not_follow_the_order_of_the_columns(name):
    """A -> B and B -> A score alike, and benchmark files list causes first."""
    codes = np.tile(np.repeat(np.uint8([0, 1]), 30), (2, 1))
    table = Table((Variable("a", ("0", "1")), Variable("b", ("0", "1"))), codes)
    found = []
    for seed in range(24):
        problem = Problem(table, find_score("bic"), seed)
        search = find_algorithms(name)[0].start(problem, make_rng(np.random.SeedSequence(seed)))
        search.step(np.zeros(1, bool))
        found += problem.dag_of(search.best.graph).arcs
    assert min(found.count(arc) for arc in permutations("ab")) >= 5


@pytest.mark.parametrize("kind", TABLES)
def test_a_budget_is_never_passed_and_leaves_a_lawful_network(name, kind):
    """Wherever it ends: in the start-up, between two requests, or within a later generation."""
    problem = problem_of(kind, with_knowledge=True)
    for budget in (problem.size, 20, 33, 57, 90, 170, 300, 530, 1000, 2500):
        before, island = problem.budget.spent, island_of(name, problem, budget)
        status = run_out(island)
        assert status.evaluations == problem.budget.spent - before <= budget
        for network in island.emigrants(3):
            assert_lawful(problem, network)


@pytest.mark.parametrize("kind", TABLES)
def test_ten_evaluations_a_variable_give_arcs_and_a_curve(name, kind):
    problem = problem_of(kind)
    with recording() as curve:
        best = run_out(island_of(name, problem, 10 * problem.size)).best
    assert best.total > problem.required_network.total
    assert curve.gains[0].total < curve.gains[-1].total == pytest.approx(best.total, rel=1e-6)


def test_a_larger_budget_goes_on_from_a_generation_that_was_cut(name):
    problem = problem_of("discrete")
    first = run_out(small := island_of(name, problem, 40))
    assert first.out_of_budget
    for budget in (40, 1500):
        (island := island_of(name, problem, budget)).restore(small.save())
        assert island.finished == (budget == 40)
    second = run_out(island)
    assert first.evaluations < second.evaluations <= 1500
    assert first.best.total < second.best.total
    assert_lawful(problem, second.best)


@cache
def problem_of(kind, with_knowledge=False):
    table = TABLES[kind]
    limits = (random_knowledge(0, table.names), 3) if with_knowledge else ()
    return Problem(table, find_score("bic"), 0, *limits)


def island_of(name, problem, budget):
    algorithms = configure(find_algorithms(name), {}, 5)
    return IslandFactory(problem, algorithms, budget).create(0, None)


def run_out(island):
    halt = np.zeros(1, bool)
    while not island.finished:
        island.step(halt)
        assert not halt[0], "The budget's halt would stop the other islands too."
    return island.status()


def assert_lawful(problem, network):
    sets = [set_of(row) for row in network.graph]
    assert is_acyclic(sets)
    assert all(is_allowed(problem, *family) for family in enumerate(sets))
    assert network.scores.tolist() == [score_of(problem, *family) for family in enumerate(sets)]


def settings_of(name):
    return find_algorithms(name)[0].load().settings_type.model_fields
