from dataclasses import replace

import numpy as np
import pytest

from cluster.threads import ThreadPool
from distbn.data.table import BLANK, Table, Variable
from distbn.em import filling
from distbn.em.filling import Filler
from distbn.graph.dag import Dag
from distbn.model.fit import count_families
from distbn.model.model import Model
from tests.em.support import blanked, expected_counts, log_likelihood, random_model


def with_design(table, seed):
    rng = np.random.default_rng(seed)
    return replace(
        table,
        counts=rng.integers(1, 5, table.rows),
        case_weights=rng.uniform(0.2, 2, table.rows),
        intervened=rng.random(table.codes.shape) < 0.15,
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_likelihood_is_exact_and_many_draws_give_the_expected_counts(seed):
    model = random_model(seed)
    table = blanked(model, 30, 0.45, seed)
    filler = Filler(with_design(table, seed) if seed % 2 else table)
    assert filler.fill(model, 1, (0,)).log_likelihood == pytest.approx(
        log_likelihood(model, filler.table)
    )
    counts = count_families(filler.fill(model, 1 << 16, (0,)).table, model.dag)
    for name, expected in expected_counts(model, filler.table).items():
        assert counts[name] == pytest.approx(expected, abs=5e-3)


def test_a_single_draw_is_unbiased():
    model = random_model(3)
    filler = Filler(blanked(model, 12, 0.6))
    drawn = [count_families(filler.fill(model, 1, (n,)).table, model.dag) for n in range(400)]
    for name, expected in expected_counts(model, filler.table).items():
        assert np.mean([each[name] for each in drawn], axis=0) == pytest.approx(expected, abs=0.3)


def test_observed_cells_stay_and_every_row_keeps_its_weight():
    model = random_model(1)
    filler = Filler(with_design(blanked(model, 200, 0.3), 0))
    filled = filler.fill(model, 8, (0,))
    original = filler.table.codes[:, filled.rows]
    assert not filled.table.has_blanks
    assert ((filled.table.codes == original) | (original == BLANK)).all()
    assert np.bincount(filled.rows, filled.table.weights) == pytest.approx(filler.table.weights)


def all_pairs(causes, seed=0):
    """Binary causes with an observed child for each pair, which joins them all."""
    rng, names = np.random.default_rng(seed), [f"a{n:02}" for n in range(causes)]
    pairs = {f"z{u}{v}": (u, v) for u in names for v in names if u < v}
    dag = Dag([*names, *pairs], [(u, child) for child, pair in pairs.items() for u in pair])
    tables = {v: rng.dirichlet([20, 20], [2] * len(dag.parents[v])) for v in dag.nodes}
    model = Model({v: Variable(v, ("0", "1")) for v in dag.nodes}, dag, tables)
    codes = np.array([[BLANK if v in names else 0] for v in dag.nodes], np.uint8)
    return model, Table(tuple(model.variables.values()), codes)


def test_a_row_too_connected_for_exact_elimination_is_corrected_by_its_draws():
    model, table = all_pairs(15)
    states = dict(zip(table.names, np.indices([2] * 15).reshape(15, -1), strict=False))
    states |= dict.fromkeys(table.names[15:], 0)
    joint = np.exp(sum(model.log_probabilities(name, states) for name in table.names))
    few, many = (Filler(table).fill(model, draws, (0,)) for draws in (1, 1 << 18))
    assert few.log_likelihood != pytest.approx(np.log(joint.sum()), abs=1e-3)
    assert many.log_likelihood == pytest.approx(np.log(joint.sum()), abs=0.01)
    shares = [np.average(states[name], weights=joint) for name in table.names[:15]]
    assert many.table.codes[:15] @ many.table.weights == pytest.approx(shares, abs=0.01)


def test_a_blank_with_a_thousand_observed_children_does_not_underflow():
    names = ["hub", *(f"x{n:04}" for n in range(1000))]
    dag = Dag(names, [("hub", name) for name in names[1:]])
    tables = {name: np.array([[0.1, 0.9], [0.1, 0.9]]) for name in names[1:]}
    variables = {name: Variable(name, ("0", "1")) for name in names}
    model = Model(variables, dag, tables | {"hub": np.array([0.25, 0.75])})
    table = Table(tuple(variables.values()), np.array([[BLANK]] + [[0]] * 1000, np.uint8))
    filled = Filler(table).fill(model, 4, (0,))
    assert filled.log_likelihood == pytest.approx(1000 * np.log(0.1))
    assert filled.table.weights.tolist() == [0.25, 0.75]


def test_neither_the_pool_nor_the_order_of_rows_changes_the_draws(monkeypatch):
    monkeypatch.setattr(filling, "BLOCK_COMPLETIONS", 64)
    model = random_model(2)
    table = blanked(model, 300, 0.3)
    here = Filler(table).fill(model, 4, (7,))
    there = Filler(table.take(np.arange(300)[::-1]), ThreadPool(3)).fill(model, 4, (7,))
    assert here.table.fingerprint() == there.table.fingerprint()
    assert here.log_likelihood == there.log_likelihood
    assert here.table.fingerprint() != Filler(table).fill(model, 4, (8,)).table.fingerprint()


def test_huge_counts_give_no_more_completions_than_there_are_or_than_fit(monkeypatch):
    model = random_model(4)
    table = blanked(model, 20, 0.5).with_counts(np.full(20, 10**7))
    filled = Filler(table).fill(model, 1, (0,))
    assert (filled.table.rows < 20 * 3**6, filled.table.cases) == (True, Filler(table).table.cases)
    monkeypatch.setattr(filling, "MOST_FILLED_CELLS", 6 * 100)
    smaller = Filler(table).fill(model, 1, (0,)).table
    assert smaller.rows <= 100
    assert smaller.size == pytest.approx(filled.table.size)
