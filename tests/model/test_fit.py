from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import count_families, fit
from distbn.model.native import format_network, parse_network
from distbn.model.network import model_of
from distbn.model.prior import Prior
from tests.model.networks import assert_same_network, random_dag
from tests.support import random_table


@given(st.integers(0, 2**32))
def test_tables_are_smoothed_counts(seed):
    table = random_table(seed, variables=5, rows=40)
    model = model_of(fit(table, random_dag(np.random.default_rng(seed), table.names, 0.4)))
    for name, found in model.tables.items():
        rows = list(map(tuple, table.select(model.family(name)).codes.T))
        for cell in product(*map(range, found.shape)):
            alike = sum(row[:-1] == cell[:-1] for row in rows)
            expected = (rows.count(cell) + 1 / found.size) / (alike + found.shape[-1] / found.size)
            assert found[cell] == pytest.approx(expected)


def test_unseen_states_constants_and_isolated_nodes_are_kept():
    variables = [Variable("a", ("x", "never")), Variable("b", ("p", "q")), Variable("c", ("k",))]
    table = Table(tuple(variables), np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]], np.uint8))
    network = fit(table, Dag("abc", [("a", "b")]))
    assert network.variables == ["a", "b", "c"]
    assert network.probabilities("a").loc[0, "never"] == 0.5 / 4
    assert network.probabilities("b").loc["never"].tolist() == [0.5, 0.5]
    assert network.probabilities("c").to_numpy().tolist() == [[1]]


def test_column_order_changes_nothing():
    table = random_table(0)
    dag = random_dag(np.random.default_rng(0), table.names, 0.4)
    assert_same_network(fit(table.select(table.names[::-1]), dag), fit(table, dag))


@pytest.mark.parametrize(("parents", "states"), [(5, 20), (40, 2), (70, 2)])
def test_a_table_past_the_limit_is_refused_by_name(parents, states):
    table = random_table(0, parents + 1, rows=5, states=(states, states), parents=0)
    child, *others = table.names
    with pytest.raises(InputError, match=rf"'v000' given v001.* {states ** (parents + 1):,} prob"):
        fit(table, Dag(table.names, [(parent, child) for parent in others]))


@pytest.mark.parametrize("prior", [Prior(), Prior(ess=10), Prior(pseudo_count=0.5)])
def test_the_counts_and_the_prior_survive_in_a_file(prior):
    table = random_table(1, variables=4, rows=30)
    table = table.with_counts(np.arange(30) % 4)
    dag = random_dag(np.random.default_rng(1), table.names, 0.8)
    model = parse_network(format_network(model_of(fit(table, dag, prior))))
    assert model.prior == prior
    for name, counts in count_families(table, dag).items():
        np.testing.assert_allclose(model.counts(name), counts, atol=1e-9)


def test_maximum_likelihood_is_uniform_where_there_are_no_rows():
    variables = [Variable("a", ("x", "never")), Variable("b", ("p", "q"))]
    table = Table(tuple(variables), np.array([[0, 0, 0, 0], [0, 0, 0, 1]], np.uint8))
    network = fit(table, Dag("ab", [("a", "b")]), Prior())
    assert network.probabilities("b").to_numpy().tolist() == [[0.75, 0.25], [0.5, 0.5]]
