"""What holds for every registered algorithm, with and without +refine."""

from itertools import permutations

import numpy as np
import pytest

import distbn
from distbn.data.table import Table, Variable
from distbn.graph.knowledge import Knowledge
from distbn.run.lineup import line_up
from distbn.run.scoring import score_dag
from distbn.search.chance import make_rng
from distbn.search.problem import Problem, in_nats
from distbn.search.registry import ALGORITHMS, find_algorithms
from tests.support import as_frame, random_table

NAMES = [*ALGORITHMS, *(f"{name}+refine" for name in ALGORITHMS if name != "order-ga")]
GENERATIONS = 8
TABLE = random_table(seed=3, variables=9, rows=400)
GO, STOP = np.zeros(1, bool), np.ones(1, bool)

pytestmark = pytest.mark.parametrize("name", NAMES)


def start(name, problem, seed=0):
    (entrant,) = line_up(find_algorithms(name), {}, GENERATIONS)
    return entrant.start(problem, make_rng(np.random.SeedSequence(seed)))


def random_knowledge(seed):
    """Satisfiable, and unrelated to what the data prefers."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(TABLE.names).tolist()
    required = [(order[0], order[3]), (order[3], order[5]), (order[1], order[5])]
    forbidden = [
        arc for arc in permutations(order, 2) if arc not in required and rng.random() < 0.3
    ]
    return Knowledge(
        required=required, forbidden=forbidden, tiers=[order[:2], order[2:4], order[5:]]
    )


def assert_sound(problem, candidate):
    dag = problem.dag_of(candidate.graph)  # refuses a cycle
    assert set(problem.knowledge.required) <= set(dag.arcs)
    assert problem.knowledge.barred(dag) == []
    assert max(map(len, dag.parents.values())) <= problem.max_parents
    assert in_nats(candidate.total) == score_dag(problem.data, dag, problem.score)


def assert_same_state(first, second):
    np.testing.assert_equal(first.save(), second.save())


@pytest.mark.parametrize(("seed", "score"), [(0, "bic"), (1, "bdeu"), (2, "k2")])
def test_everything_that_leaves_is_acyclic_obedient_and_truly_scored(name, seed, score):
    problem = Problem(TABLE, score, seed, random_knowledge(seed), max_parents=2)
    search, neighbour = start(name, problem), start("order-ga", problem)
    neighbour.step(GO)
    while not search.finished:
        search.step(GO)
        if search.generation == 4:
            search.admit(neighbour.best.copy())
        emigrants = search.emigrants(3)
        assert 1 <= len(emigrants) <= 3
        assert emigrants[0].total == search.best.total == max(each.total for each in emigrants)
        for candidate in emigrants:
            assert_sound(problem, candidate)
    assert search.generation == GENERATIONS


def test_the_best_never_worsens_and_beats_no_arcs(name):
    problem = Problem(TABLE, "bic", 0)
    search, totals = start(name, problem), []
    empty = search.best.copy()
    while not search.finished:
        search.step(GO)
        totals.append(search.best.total)
        search.admit(empty.copy())
        totals.append(search.best.total)
    assert totals == sorted(totals)
    assert totals[-1] > empty.total


def test_a_seed_fixes_the_whole_state_whatever_the_caches_hold(name):
    warm = Problem(TABLE, "bic", 0)
    start(name, warm, seed=9).step(GO)
    first, second = start(name, warm), start(name, Problem(TABLE, "bic", 0))
    while not first.finished:
        first.step(GO)
        second.step(GO)
    assert_same_state(first, second)


def test_a_saved_state_continues_identically(name, tmp_path):
    original = start(name, Problem(TABLE, "bdeu", 0))
    for _ in range(GENERATIONS // 2):
        original.step(GO)
    np.savez(tmp_path / "state.npz", **original.save())
    copy = start(name, Problem(TABLE, "bdeu", 0), seed=1)
    with np.load(tmp_path / "state.npz", allow_pickle=False) as saved:
        copy.restore(saved)
    while not original.finished:
        original.step(GO)
        copy.step(GO)
    assert copy.finished
    assert_same_state(original, copy)


@pytest.mark.parametrize("generations_before", [0, 2])
def test_a_halted_generation_leaves_a_sound_network(name, generations_before):
    problem = Problem(TABLE, "bic", 0, random_knowledge(0), max_parents=2)
    search = start(name, problem)
    for _ in range(generations_before):
        search.step(GO)
    search.step(STOP)
    for candidate in search.emigrants(3):
        assert_sound(problem, candidate)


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


def test_no_table_outgrows_the_limit(name):
    """Under K2 nothing else holds back parents that copy one another."""
    rng = np.random.default_rng(0)
    column = rng.integers(0, 120, 400)
    codes = np.where(rng.random((5, 400)) < 0.9, column, rng.integers(0, 120, (5, 400)))
    variables = tuple(Variable(f"v{v}", tuple(map(str, range(120)))) for v in range(5))
    problem = Problem(Table(variables, codes.astype(np.uint8)), "k2", 0)
    search = start(name, problem)
    search.step(GO)
    for candidate in search.emigrants(3):
        assert_sound(problem, candidate)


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
        problem = Problem(table, "bic", seed)
        search = start(name, problem, seed)
        search.step(GO)
        found += problem.dag_of(search.best.graph).arcs
    assert min(found.count(arc) for arc in permutations("ab")) >= 5


def settings_of(name):
    return find_algorithms(name)[0].load().settings_type.model_fields
