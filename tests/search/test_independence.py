"""G² tests and PC-stable, against SciPy and against graphs whose answer is known."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

from distbn.data.table import Table, Variable
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.registry import find_score
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.independence import GSquare
from distbn.search.esl_ga import superstructure
from distbn.search.pc_stable import directed_arcs, orient
from distbn.search.problem import Problem
from tests.support import random_table

GO = np.zeros(1, bool)


def slow_g_square(codes, u, v, given=()):
    total, frame = 0.0, pd.DataFrame(codes.T)
    for _, stratum in frame.groupby(list(given)) if given else [(None, frame)]:
        seen = pd.crosstab(stratum[u], stratum[v]).to_numpy()
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        total += 2 * (seen[seen > 0] * np.log(seen[seen > 0] / expected[seen > 0])).sum()
    return total


@pytest.mark.parametrize("given_nodes", [(), (3,), (4, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_the_statistic_is_g_square(seed, given_nodes):
    problem = Problem(random_table(seed, variables=5), find_score("k2"), seed)
    gains = GSquare(problem.indexed).gains(0, np.arange(5) == 1, given_nodes)
    expected = slow_g_square(problem.table.codes, 0, 1, given_nodes)
    assert 2 * gains[1] / UNIT == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("rows", [60, 400])
def test_the_superstructure_keeps_dependent_pairs_and_those_with_too_few_rows(rows):
    problem = Problem(random_table(0, variables=9, rows=rows), find_score("bdeu"), 0)
    kept, arity = superstructure(problem, 0.01), problem.table.arity
    for u, v in combinations(range(9), 2):
        degrees = (arity[u] - 1) * (arity[v] - 1)
        dependent = chi2.sf(slow_g_square(problem.table.codes, u, v), degrees) < 0.01
        assert kept[u, v] == kept[v, u] == (dependent or rows < 10 * degrees)
    assert 0 < kept.sum() < 72


@given(st.integers(0, 10_000))
def test_true_separators_orient_exactly_the_compelled_arcs(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(7)
    arcs = np.tril(rng.random((7, 7)) < 0.4, -1)[order][:, order]
    separators = {
        (u, v): tuple(np.flatnonzero(arcs[u if order[u] > order[v] else v]))
        for u, v in combinations(range(7), 2)
    }
    dag = Dag(
        map(str, range(7)), [(str(parent), str(child)) for child, parent in np.argwhere(arcs)]
    )
    found = {(str(p), str(c)) for c, p in np.argwhere(orient(arcs | arcs.T, separators))}
    assert found == set(dag.arcs) - reversible_arcs(dag)


@pytest.mark.parametrize("seed", range(4))
def test_pc_stable_finds_a_collider_and_what_follows_whatever_the_order(seed):
    rng = np.random.default_rng(0)
    a, b, noise = rng.random((3, 4000)) < [[0.5], [0.5], [0.1]]
    c = (a | b) ^ noise
    d = c ^ (rng.random(4000) < 0.1)
    table = Table(tuple(Variable(name, ("0", "1")) for name in "abcd"), np.uint8([a, b, c, d]))
    problem = Problem(table, find_score("bic"), seed)
    names = problem.table.names
    found = {names[p] + names[c] for c, p in np.argwhere(directed_arcs(problem, 0.01, 3, GO))}
    assert found == {"ac", "bc", "cd"}
