"""The scores, against the textbooks' formulas and values printed by bnlearn 5.1."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from distbn.data.read import read_table
from distbn.data.table import Table, Variable
from distbn.graph.parent_sets import as_row
from distbn.scoring.counting import configurations_of, count_by_bits, count_by_rows
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.formulas import sum_terms
from distbn.scoring.scorer import local_score
from tests.exact import family_scorer
from tests.scoring.support import counting, families, scorer_of, table_of
from tests.search.support import SCORES


def toy():
    columns = {"A": "aaabbb", "B": "xxyxxx", "C": "pqrppq"}
    return read_table(pd.DataFrame({name: list(cells) for name, cells in columns.items()})).table


def toy_with_an_unseen_state():
    a, b, c = toy().variables
    return Table((a, b, replace(c, states=(*c.states, "s"))), toy().codes)


@cache
def anes96():
    from statsmodels.datasets import anes96  # comes with pgmpy

    frame = anes96.load_pandas().data[["educ", "PID", "selfLR", "ClinLR"]]
    return read_table(frame.astype(int).astype(str)).table


def in_nats(table, score, child, parents, ess=1.0):
    return local_score(scorer_of(table, score, ess), child, as_row(parents)) / UNIT


@pytest.mark.parametrize(
    ("source", "family", "score", "expected"),
    [
        (toy, "C A B", "bic", -10.462875),
        (toy, "C A B", "aic", -11.295837),
        (toy, "C A B", "k2", -6.984716),
        (toy, "C A B", "bdeu", -9.442825),
        (toy, "C A B", "qnml", -7.055198),
        (toy, "C A B", "bds", -9.0075875),
        (toy, "C A B", "fnml", -7.6715939),
        (toy, "C A B", "ebic", -14.8573239),
        (toy_with_an_unseen_state, "C A", "bds", -11.5366420),
        (toy_with_an_unseen_state, "C A", "fnml", -9.8545074),
        (toy_with_an_unseen_state, "C A", "ebic", -12.7778824),
        (anes96, "educ PID selfLR ClinLR", "bds", -3157.5475369),
        (anes96, "educ PID selfLR ClinLR", "fnml", -1791.6819928),
        (anes96, "educ PID selfLR ClinLR", "ebic", -8178.0912795),
        (toy_with_an_unseen_state, "C A", "bic", -10.580658),
        (toy_with_an_unseen_state, "C A", "aic", -11.205379),
        (toy_with_an_unseen_state, "C A", "k2", -8.881836),
        (toy_with_an_unseen_state, "C A", "bdeu", -11.536642),
        (toy_with_an_unseen_state, "C A", "qnml", -9.141668),
        (anes96, "educ PID selfLR ClinLR", "bic", -8169.7735),
        (anes96, "educ PID selfLR ClinLR", "aic", -3178.9937),
        (anes96, "educ PID selfLR ClinLR", "k2", -1754.3029),
        (anes96, "educ PID selfLR ClinLR", "bdeu", -3338.2448),
        (anes96, "educ PID", "qnml", -1690.9177),  # both regrets exact
        (anes96, "educ PID selfLR", "qnml", -1769.6934),  # one of them
        (anes96, "educ PID selfLR ClinLR", "qnml", -1996.2031),  # neither
    ],
)
def test_bnlearns_values(source, family, score, expected):
    table = source()
    child, *parents = map(table.names.index, family.split())
    assert in_nats(table, score, child, parents) == approx(expected, rel=1e-7)
    assert family_scorer(table, score)(child, parents) == approx(expected, rel=1e-7)


def test_bnlearns_value_for_another_sample_size():
    child, *parents = map(anes96().names.index, ["educ", "PID", "selfLR", "ClinLR"])
    assert in_nats(anes96(), "bdeu", child, parents, ess=10) == approx(-2712.8149, rel=1e-7)
    assert in_nats(anes96(), "bds", child, parents, ess=10) == approx(-2537.140337, rel=1e-7)


@pytest.mark.parametrize(
    ("rows", "states", "regret"),
    [
        (50, 101, 60.318843),
        (1000, 100, 174.0594411),
        (1001, 7, 18.1911571),
        (1001, 99, 172.7896924),
        (5000, 2, 4.4918988),
        (5000, 200, 433.199209),
    ],
)
def test_bnlearns_regrets_on_both_sides_of_each_approximation(rows, states, regret):
    variable = Variable("a", tuple(map(str, range(states))))
    table = Table((variable,), np.zeros((1, rows), np.uint8))
    assert in_nats(table, "fnml", 0, []) == approx(-regret, abs=1e-6)


@pytest.mark.parametrize("score", SCORES)
@given(family=families(), ess=st.sampled_from([0.01, 1, 50]))
def test_the_textbooks_formulas(score, family, ess):
    table, child, parents = family
    expected = family_scorer(table, score, ess)(child, parents)
    assert in_nats(table, score, child, parents, ess) == approx(expected, rel=1e-7, abs=1e-4)


@pytest.mark.parametrize("score", [*SCORES, "mdl"])
@given(family=families(states=(1, 2, 3, 4, 7, 32)))
def test_both_ways_of_counting_give_the_same_bits(score, family):
    table, child, parents = family
    columns, formula = counting(table, score)
    shape = configurations_of(columns.arity, as_row(parents)), table.arity[child]
    by_bits, by_rows = (
        sum_terms(formula, columns.counts, count(columns, child, as_row(parents)), *shape)
        for count in (count_by_bits, count_by_rows)
    )
    assert by_bits == by_rows


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu", "qnml", "ebic"])
@given(family=families(states=(2, 3, 4, 7)))
def test_equivalent_graphs_tie_exactly(score, family):
    """Reversing an arc between two nodes with the same other parents changes no independence."""
    table, child, parents = family
    other, *shared = parents or [(child + 1) % len(table.variables)]
    scorer = scorer_of(table, score)

    def with_arc(u, v):
        return local_score(scorer, u, as_row(shared)) + local_score(scorer, v, as_row([u, *shared]))

    assert with_arc(child, other) == with_arc(other, child)


@pytest.mark.parametrize("score", SCORES)
def test_a_long_table_keeps_its_precision(score):
    """Its counts also outnumber the slots in which BDeu's terms are remembered."""
    table = table_of([2, 3, 2], rows=200_000)
    for parents in ([], [1], [1, 2]):
        expected = family_scorer(table, score)(0, parents)
        assert in_nats(table, score, 0, parents) == approx(expected, abs=1e-5)


@pytest.mark.parametrize("score", SCORES)
def test_the_order_of_the_rows_plays_no_part(score):
    table = table_of([3, 40, 5], rows=300)
    shuffled = table.take(np.random.default_rng(0).permutation(300))
    assert in_nats(table, score, 0, [1, 2]) == in_nats(shuffled, score, 0, [1, 2])
