"""Searches on tables with measurements."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import jit
from distbn.graph.knowledge import Knowledge
from distbn.graph.metrics import compare
from distbn.graph.parent_sets import as_row, as_tuple, contains, copy_set, no_parents, same_set
from distbn.registry import ALGORITHMS, find_algorithms
from distbn.run.checkpoint import CheckpointStore
from distbn.run.learn import LearnJob
from distbn.run.options import LearnOptions
from distbn.run.population import search_alone
from distbn.scoring.fixed_point import in_nats
from distbn.scoring.graphs import score_dag
from distbn.search.configuration import configure
from distbn.search.grow_shrink.climber import Climber
from distbn.search.grow_shrink.parents import make_steps
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.scoring.measured import random_columns, spec_of, table_from
from tests.search.support import GO, arc_neighbours, random_candidate, random_knowledge, score_of

GAUSSIAN, MIXED = [0] * 8, [2, 0, 3, 0, 0, 2, 0, 2]
NAMES = [*ALGORITHMS, "esl-ga+refine"]
both_kinds = pytest.mark.parametrize("kinds", [GAUSSIAN, MIXED], ids=["gaussian", "mixed"])


def problem_of(seed, kinds, knowledge=False, **shape):
    table = table_from(random_columns(seed, kinds, **shape)[0])
    limits = (random_knowledge(seed, table.names), 3) if knowledge else ()
    return Problem(table, spec_of("bic"), seed, *limits)


def started(name, problem, generations=3, seed=0):
    [algorithm] = configure(find_algorithms(name), {}, generations)
    return algorithm.start(problem, make_rng(np.random.SeedSequence(seed)))


def finished(search):
    while not search.finished:
        search.step(GO)
    return search


def learned(problem):
    return search_alone(problem, ALGORITHMS["order-ga"], 60).dag


def on_islands(columns, **options):
    frame = pd.DataFrame(columns)
    job = LearnJob(
        frame, LearnOptions.check({"numeric": "gaussian", "workers": 1, "islands": 4} | options)
    )
    store = CheckpointStore(job.options.out, job.options.resume)
    with store.running(job.identity, job.may_change()):
        outcome = job.search(store)
    best = job.factory.elite(outcome.statuses, ())[0]
    return job.problem.dag_of(best.graph), outcome.evaluations


def assert_valid(problem, candidate):
    dag = problem.dag_of(candidate.graph)
    assert set(problem.knowledge.required) <= set(dag.arcs)
    assert problem.knowledge.violations(dag) == []
    assert max(map(len, dag.parents.values())) <= problem.max_parents
    assert in_nats(candidate.total) == score_dag(problem.data, dag, problem.score)


def best_total(problem):
    """By dynamic programming over subsets, held as bits."""
    nodes, within, best = range(problem.size), {}, {0: 0}
    for subset in range(1 << problem.size):
        members = [node for node in nodes if subset >> node & 1]
        for node in set(nodes) - set(members):
            smaller = (within[node, subset ^ 1 << each] for each in members)
            within[node, subset] = max([score_of(problem, node, members), *smaller])
        if members:
            best[subset] = max(best[subset ^ 1 << v] + within[v, subset ^ 1 << v] for v in members)
    return best[subset]


@both_kinds
@pytest.mark.parametrize("name", NAMES)
def test_every_algorithm_obeys_the_rules_and_reports_true_scores(name, kinds):
    problem = problem_of(1, kinds, knowledge=True, rows=100)
    search = finished(started(name, problem, generations=2))
    assert search.best.total > problem.candidate(problem.rules.required).total
    for candidate in search.emigrants(3):
        assert_valid(problem, candidate)


@both_kinds
@pytest.mark.parametrize("seed", range(3))
def test_the_default_search_finds_the_best_network(seed, kinds):
    problem = problem_of(seed, kinds[:7], rows=100, density=0.6)
    found = problem.candidate(problem.graph_of(learned(problem)))
    assert in_nats(best_total(problem) - found.total) < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_a_climb_leaves_no_arc_whose_addition_or_removal_gains(seed):
    problem = problem_of(seed, GAUSSIAN, knowledge=seed % 2)
    climber = Climber(problem, make_rng(np.random.SeedSequence(seed)))
    start = random_candidate(problem, np.random.default_rng(seed))
    found, place = climber.improve(start, GO), climber._ordering.place
    assert_valid(problem, found)
    assert found.total > start.total
    for (parent, child, reverse), total in arc_neighbours(problem, found.graph).items():
        assert reverse or place[parent] > place[child] or total <= found.total


@both_kinds
def test_the_caches_and_a_restore_change_nothing(kinds):
    usual, cramped = (problem_of(2, kinds, rows=100) for _ in range(2))
    cramped._workspaces[make_steps] = make_steps(cramped.size, cramped.width, most_slots=2)
    first, second = started("order-ga", usual, 6), started("order-ga", cramped, 6, seed=1)
    first.step(GO)
    second.restore(first.save())
    counts = [each.scorer.evaluations[0] for each in (usual, cramped)]
    np.testing.assert_equal(finished(first).save(), finished(second).save())
    assert usual.scorer.evaluations[0] - counts[0] == cramped.scorer.evaluations[0] - counts[1]


@both_kinds
@pytest.mark.parametrize("budget", [100, 300, 1000])
def test_under_a_small_budget_the_default_search_does_as_well_as_hc(kinds, budget):
    frame = pd.DataFrame(random_columns(3, kinds)[0])
    options = {"numeric": "gaussian", "max_evaluations": budget, "workers": 1}
    default, hc = (distbn.learn(frame, algorithm=each, **options) for each in ("order-ga", "hc"))
    assert default.score >= hc.score


def test_a_halted_generation_leaves_a_valid_network():
    search = started("order-ga", problem := problem_of(3, GAUSSIAN, knowledge=True))
    for halt in ~GO, GO, ~GO:
        search.step(halt)
        assert_valid(problem, search.best)


@both_kinds
@pytest.mark.parametrize("name", ["order-ga", "tabu", "esl-ga+refine"])
def test_units_do_not_change_the_network(name, kinds):
    columns = random_columns(4, kinds, rows=100)[0]
    moved = columns | {"v01": 1e-9 * (columns["v01"] + 7), "v03": -1e9 * (columns["v03"] - 100)}
    problems = [Problem(table_from(each), spec_of("bic"), 0) for each in (columns, moved)]
    np.testing.assert_equal(*(finished(started(name, each)).best.graph for each in problems))


@pytest.mark.parametrize("name", ["order-ga", "hc", "k2", "bvd-mpso+refine"])
def test_a_measurement_may_have_more_than_fifteen_parents(name):
    causes = np.random.default_rng(0).standard_normal((21, 2000))
    causes[-1] += causes[:-1].sum(axis=0)
    table = table_from({f"v{place:02}": values for place, values in enumerate(causes)})
    knowledge = Knowledge(tiers=[table.names[:-1], table.names[-1:]])
    problem = Problem(table, spec_of("bic", 2), 0, knowledge, 63)
    search = finished(started(name, problem, generations=40 if name == "k2" else 2))
    assert_valid(problem, search.best)
    assert name == "k2" or len(problem.dag_of(search.best.graph).parents["v20"]) == 20


def test_wide_rows_of_parents_are_compared_and_copied_whole():
    target = no_parents(width=24)
    for first, second in permutations([range(3), range(15), range(16), range(20), range(1, 21)], 2):
        copy_set(as_row(first), target)
        assert target.tolist() == [*first, *[-1] * (24 - len(first))]
        assert same_set(target, as_row(first)) and not same_set(target, as_row(second))
        assert tuple(v for v in range(24) if contains(target, v)) == as_tuple(target)


def test_a_measured_cause_of_an_outcome_is_found_unless_the_model_is_strict():
    rng = np.random.default_rng(0)
    age, dose = rng.standard_normal((2, 500))
    ill = (2 * (age + dose) + rng.logistic(size=500) > 0).astype(int)
    problem = Problem(table_from({"age": age, "dose": dose, "ill": ill}), spec_of("bic"), 0)
    assert learned(problem).arcs == (("age", "ill"), ("dose", "ill"))
    assert not learned(replace(problem, score=replace(problem.score, strict=True))).parents["ill"]


def test_experiments_settle_directions():
    columns, truth = random_columns(0, [0, 0], rows=400, density=1)
    was_set = np.array([np.zeros(400, bool), np.arange(400) < 200])
    columns["v01"][:200] = np.random.default_rng(1).standard_normal(200)
    table = table_from(columns, intervened=was_set)
    assert {learned(Problem(table, spec_of("bic"), seed)).arcs for seed in range(4)} == {truth.arcs}


def test_duplicates_and_constants_and_few_rows_give_a_sound_network():
    columns = random_columns(5, [0] * 30, rows=20, density=0.05)[0]
    table = table_from(columns | {"copy": 2 * columns["v03"], "same": np.ones(20)})
    dag = learned(Problem(table, spec_of("bic", None), 0, max_parents=63))
    assert {"copy", "v03"} in map(set, dag.arcs) and len(dag.arcs) < 30
    assert not [arc for arc in dag.arcs if "same" in arc]


def test_islands_recover_a_dense_class_and_resume_exactly(tmp_path):
    columns, truth = random_columns(6, [0] * 20, rows=5000, density=0.3)
    dag, evaluations = on_islands(columns, generations=6)
    assert compare(dag, truth).shd_cpdag <= 2
    on_islands(dict(reversed(columns.items())), generations=3, out=tmp_path)
    resumed, again = on_islands(columns, generations=6, out=tmp_path, resume=True)
    assert (resumed.arcs, again) == (dag.arcs, evaluations)


@both_kinds
def test_python_calls_no_subkernel(kinds, monkeypatch):
    called, call = set(), jit.Kernel.__call__
    monkeypatch.setattr(jit.Kernel, "__call__", lambda *given: called.add(given[0]) or call(*given))
    finished(started("order-ga", problem_of(0, kinds, rows=50)))
    assert called and not [each.__name__ for each in called if each not in jit._preloaded]
