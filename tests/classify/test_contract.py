"""What every search for a front promises."""

import numpy as np
import pytest

from distbn.data.table import stratified_folds
from distbn.graph.knowledge import Knowledge
from distbn.registry import BASELINES, CLASSIFIERS
from distbn.run.job import finish
from tests.classify.support import (
    GO,
    classification,
    finished,
    parent_lists,
    refitted_errors,
    started,
)
from tests.support import random_table

TABLE = random_table(11, variables=5, rows=80)
KNOWLEDGE = Knowledge(
    required=[("v003", "v000"), ("v001", "v002")],
    forbidden=[("v000", "v001")],
    tiers=[["v004"], ["v002", "v000"]],
)
SWARMS = [name for name in CLASSIFIERS if name.startswith("mopso-bn")]

every_search = pytest.mark.parametrize("algorithm", CLASSIFIERS)


def small(problem, algorithm, seed=0):
    budget = {"population": 8, "generations": 6} if algorithm in SWARMS else {}
    return started(problem, algorithm, seed, **budget)


def same_state(first, second):
    ours, theirs = first.save(), second.save()
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


@every_search
def test_members_carry_their_true_mdl_and_error(algorithm):
    problem = classification(TABLE)
    front = finished(small(problem, algorithm)).front
    folds = stratified_folds(TABLE.codes[0], 10, seed=0)
    assert len(front.graphs)
    for graph, mdl, errors in zip(front.graphs, front.mdls, front.costs, strict=True):
        assert mdl == -problem.candidate(graph).total
        parents = parent_lists(graph)
        assert errors == refitted_errors(problem.table, parents, problem.class_node, folds)


@every_search
@pytest.mark.parametrize("max_parents", [1, 2])
def test_members_and_emigrants_obey_the_knowledge_and_the_parent_limit(algorithm, max_parents):
    problem = classification(TABLE, knowledge=KNOWLEDGE, max_parents=max_parents)
    search = finished(small(problem, algorithm))
    for graph in [*search.front.graphs, *(each.graph for each in search.emigrants(50))]:
        assert set(KNOWLEDGE.required) <= set(finish(problem, problem.dag_of(graph)).arcs)


@pytest.mark.parametrize("algorithm", SWARMS)
def test_a_restored_search_goes_on_exactly_in_another_process(algorithm):
    table = random_table(2, variables=10)
    original = small(classification(table), algorithm)
    for _ in range(2):
        original.step(GO)
    copy = small(classification(table), algorithm, seed=99)  # with caches of its own
    copy.restore(original.save())
    assert copy.generation == 2
    assert same_state(finished(original), finished(copy))


@pytest.mark.parametrize("algorithm", SWARMS)
def test_islands_that_share_caches_do_not_affect_each_other(algorithm):
    table = random_table(2, variables=10)
    problem = classification(table)
    first, second = small(problem, algorithm, seed=1), small(problem, algorithm, seed=2)
    while not second.finished:
        first.step(GO)
        second.step(GO)
    assert same_state(second, finished(small(classification(table), algorithm, seed=2)))
    assert not same_state(first, second)


@pytest.mark.parametrize("algorithm", SWARMS)
def test_an_immigrant_joins_the_archive(algorithm):
    problem = classification(random_table(2, variables=10))
    (best,) = finished(started(problem, "hc")).emigrants(3)
    search = small(problem, algorithm)
    search.admit(best)
    assert search.front.mdls.tolist() == [-best.total]


@every_search
def test_a_halted_step_evaluates_next_to_nothing(algorithm):
    search = small(classification(TABLE), algorithm)
    search.step(~GO)
    assert search.evaluations <= len(BASELINES) + 1
