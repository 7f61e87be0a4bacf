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
from distbn.data.table import Table
from distbn.scoring.counting import configurations_of, count_by_bits, count_by_rows
from distbn.scoring.formulas import UNIT, score_counts
from distbn.scoring.scorer import local_score, make_scorer
from tests.exact import family_scorer
from tests.scoring.support import families, table_of
from tests.search.support import SCORES, row_of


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
    return local_score(make_scorer(table, score, ess, slots=1), child, row_of(parents)) / UNIT


@pytest.mark.parametrize(
    ("source", "family", "score", "expected"),
    [
        (toy, "C A B", "bic", -10.462875),
        (toy, "C A B", "aic", -11.295837),
        (toy, "C A B", "k2", -6.984716),
        (toy, "C A B", "bdeu", -9.442825),
        (toy, "C A B", "qnml", -7.055198),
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
    columns, formula, *_ = make_scorer(table, score, slots=1)
    shape = configurations_of(columns.arity, row_of(parents)), table.arity[child]
    by_bits, by_rows = (
        score_counts(formula, columns.counts, count(columns, child, row_of(parents)), *shape)
        for count in (count_by_bits, count_by_rows)
    )
    assert by_bits == by_rows


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu", "qnml"])
@given(family=families(states=(2, 3, 4, 7)))
def test_equivalent_graphs_tie_exactly(score, family):
    """Reversing an arc between two nodes with the same other parents changes no independence."""
    table, child, parents = family
    other, *shared = parents or [(child + 1) % len(table.variables)]
    scorer = make_scorer(table, score, slots=1)

    def with_arc(u, v):
        return local_score(scorer, u, row_of(shared)) + local_score(scorer, v, row_of([u, *shared]))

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
