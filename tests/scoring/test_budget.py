"""What each request costs, and what happens to one that does not fit."""

import numpy as np
import pytest

from distbn.graph.parent_sets import as_row, no_parents
from distbn.scoring.budget import Budget
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.independence import independence_test
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import known_score, local_score, score_extensions, score_graph
from tests.scoring.support import scorer_of
from tests.support import random_table

TABLE = random_table(seed=0, variables=6, rows=100)
SOME = np.array([True, True, True, False, True, True])


def family(scorer, _budget):
    return [local_score(scorer, 0, as_row([1]))]


def sweep(scorer, _budget):
    scores = np.zeros(6, np.int64)
    score_extensions(scorer, 0, as_row([1]), SOME, IMPOSSIBLE, scores)
    return scores[[2, 4, 5]]


def network(scorer, _budget):
    scores = np.zeros(6, np.int64)
    return [score_graph(scorer, no_parents(6), scores), *scores]


def independence(_scorer, budget):
    return independence_test(IndexedTable(TABLE), budget).gains(0, SOME, given=(1,))[[2, 4, 5]]


@pytest.fixture
def scorer():
    return scorer_of(TABLE, "bic")


@pytest.fixture
def budget(scorer):
    return Budget(scorer.evaluations, 6)


@pytest.mark.parametrize(
    ("ask", "cost"), [(family, 1), (sweep, 3), (network, 6), (independence, 3)]
)
def test_a_request_costs_its_families_every_time_until_one_is_refused(ask, cost, scorer, budget):
    with budget.limited(3 * cost - 1, halt := np.zeros(1, bool)):
        for times in (1, 2):
            assert IMPOSSIBLE not in ask(scorer, budget)
            assert (budget.spent, budget.exhausted, halt[0]) == (times * cost, False, False)
        assert set(ask(scorer, budget)) == {IMPOSSIBLE}
        assert family(scorer, budget) == [IMPOSSIBLE]
        assert known_score(scorer, 0, as_row([1])) != IMPOSSIBLE
        assert (budget.spent, budget.exhausted, halt[0]) == (2 * cost, True, True)
        assert not budget.out_of_time(halt)
    assert (budget.exhausted, halt[0]) == (False, False)


def test_a_halt_for_lack_of_time_outlasts_a_refusal(budget):
    with budget.limited(0, halt := np.ones(1, bool)):
        assert not budget.spend(1)
        assert budget.out_of_time(halt)
    assert halt[0]


@pytest.mark.parametrize(("whole", "part"), [(100, 50), (8, 2), (5, 0)])
def test_a_preparation_leaves_half_and_one_network(whole, part, budget):
    with budget.limited(whole, halt := np.zeros(1, bool)):
        with budget.preparation(halt):
            while budget.spend(1):
                pass
        assert (budget.spent, budget.left, halt[0]) == (part, whole - part, False)
