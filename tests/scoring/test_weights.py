"""Counts, weights and interventions, against the expanded table and the textbooks' formulas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import gammaln, xlogy

import distbn
from distbn.data.read import read_table
from distbn.data.table import BLANK
from distbn.errors import InputError
from distbn.extend import Score
from distbn.graph.dag import Dag
from distbn.graph.parent_sets import as_row
from distbn.limits import MAX_CASES
from distbn.model.network import model_of
from distbn.registry import DISCRETE_SCORES, find_score
from distbn.scoring.counting import STRETCH, count_by_bits, count_by_rows
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT, fixed
from distbn.scoring.graphs import score_dag, score_losses
from distbn.scoring.independence import GSquare
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import local_score, score_extensions
from distbn.scoring.terms import LOOKED_UP, tabulate, term_of
from distbn.scoring.weights import MOST_UNITS, whole_weights
from distbn.search.problem import Problem
from tests.exact import family_scorer
from tests.scoring.support import counted_by, counting, families, scorer_of, table_of, tally
from tests.support import as_frame, random_table, reference_file, slow

ARITY = [3, 2, 40, 5, 2, 4, 3]
PARENTS = ([], [0, 3, 4, 5], [0, 3], [2], [4])  # by masks and by rows, in turn
DAG = Dag([f"v{v:03}" for v in range(7)], [("v000", "v001"), ("v002", "v001"), ("v001", "v003")])


def with_counts(table, most, seed=0):
    return table.with_counts(np.random.default_rng(seed).integers(1, most + 1, table.rows))


def with_weights(table, scale=1.0):
    return replace(table, case_weights=scale * np.random.default_rng(0).lognormal(size=table.rows))


def with_interventions(table, shares):
    draws = np.random.default_rng(0).random(table.codes.shape)
    return replace(table, intervened=draws < np.resize(shares, len(table.codes))[:, None])


def expanded(table):
    return replace(table, counts=None).take(np.repeat(np.arange(table.rows), table.counts))


def all_scores(table, score, child=1):
    """Of some families and their extensions, which must score as they do alone."""
    scorer, found = scorer_of(table, score), []
    for parents in PARENTS:
        others, swept = ~np.isin(range(7), [child, *parents]), np.zeros(7, np.int64)
        score_extensions(scorer, child, as_row(parents), others, IMPOSSIBLE, swept)
        alone = [local_score(scorer, child, as_row([*parents, u])) for u in np.flatnonzero(others)]
        assert swept[others].tolist() == alone
        found += [local_score(scorer, child, as_row(parents)), *alone]
    return found


@pytest.mark.parametrize(
    ("weights", "units", "unit"),
    [
        ([2, 4, 6], [2, 4, 6], 1),
        ([1 / 8, 1, 3 / 8], [1, 8, 3], 1 / 8),
        ([1 / 8, 1e6, 1], [1, 8e6, 8], 1 / 8),
        ([0.3, 0.3, 0.3], [1, 1, 1], 0.3),
    ],
)
def test_weights_that_need_no_rounding(weights, units, unit):
    whole = whole_weights(replace(table_of([2], 3), case_weights=np.array(weights, float)))
    assert (whole.units.tolist(), whole.unit) == (units, approx(unit, rel=1e-15))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e5])
@pytest.mark.parametrize("rows", [1000, 500_000])
def test_other_weights_are_rounded_finely_and_keep_their_sum(rows, scale):
    table = with_weights(table_of([2], rows), scale)
    units, unit = whole_weights(table)
    assert units.sum() <= MOST_UNITS + rows
    assert units.sum() * unit == approx(table.size)
    assert np.allclose(units * unit, table.weights, rtol=1e-4, atol=table.weights.mean() / 1000)


@pytest.mark.parametrize("unit", [1, 1 / 5000])
@pytest.mark.parametrize("most", [LOOKED_UP - 1, LOOKED_UP, 2 * LOOKED_UP - 1, MAX_CASES])
def test_a_term_is_near_its_function_at_any_count(most, unit):
    table = tabulate(lambda counts: fixed(gammaln(counts + 255)), most, unit)
    counts = np.append(np.geomspace(1, most, 300).astype(int), [0, most - 1, most])
    terms = [term_of(table, count, unit) / UNIT for count in counts]
    assert terms == approx(gammaln(counts * unit + 255) - gammaln(255), rel=1e-14, abs=2e-6)
    assert len(table) <= 2 * LOOKED_UP


@pytest.mark.parametrize("score", DISCRETE_SCORES)
@pytest.mark.parametrize(("rows", "most"), [(1, 5), (300, 6), (40, 15_000)])
def test_counts_give_the_same_bits_as_the_expanded_table(score, rows, most):
    table, spec = with_counts(table_of(ARITY, rows), most), find_score(score)
    assert all_scores(table, score) == all_scores(expanded(table), score)
    assert score_dag(table, DAG, spec) == score_dag(expanded(table), DAG, spec)
    assert score_losses(table, DAG, spec) == score_losses(expanded(table), DAG, spec)


@pytest.mark.parametrize("score", DISCRETE_SCORES)
def test_eighths_give_the_same_bits_as_the_cases_they_add_up_to(score):
    table = table_of(ARITY, 200)
    eighths = table.take(np.tile(np.arange(200), 2)).with_counts(np.repeat([3, 5], 200))
    eighths = replace(eighths, case_weights=np.full(400, 1 / 8))
    assert all_scores(eighths, score) == all_scores(table, score)


@pytest.mark.parametrize("score", ["bic", "aic", "ebic", "bdeu", "bds", "k2", "perks"])
@pytest.mark.parametrize("scale", [1e-4, 1, 1000])
def test_weights_follow_the_textbooks_formulas(score, scale):
    table = with_weights(table_of(ARITY, 500), scale)
    all_scores(table, score)
    for parents in PARENTS:
        found = local_score(scorer_of(table, score), 1, as_row(parents)) / UNIT
        assert found == approx(family_scorer(table, score)(1, parents), rel=1e-4)


@pytest.mark.parametrize("score", ["qnml", "fnml"])
def test_a_regret_lies_between_those_of_the_whole_sizes_around_it(score):
    row = table_of([3], 1)
    tables = [replace(row, case_weights=np.array([size])) for size in (7.0, 7.5, 8.0)]
    fewer, between, more = (local_score(scorer_of(each, score), 0, as_row([])) for each in tables)
    assert fewer > between > more


@pytest.mark.parametrize("score", DISCRETE_SCORES)
def test_the_most_cases_neither_overflow_nor_take_room(score):
    table = table_of(ARITY, 100).with_counts(np.full(100, MAX_CASES // 100))
    columns, formula = counting(table, score)
    assert len(columns.labels) < 5000
    assert len(formula.cell_terms) <= 2 * LOOKED_UP
    assert all_scores(table, score)[0] / UNIT == approx(family_scorer(table, "bic")(1, []), 1e-6)


@pytest.mark.parametrize("kernel", [count_by_bits, count_by_rows])
@given(family=families(states=(1, 2, 3, 4, 7)), share=st.sampled_from([0, 0.1, 0.9, 1]))
def test_a_row_does_not_count_for_the_variable_that_it_set(kernel, family, share):
    table, child, parents = family
    table = with_interventions(table, [share, 0.3])
    columns = IndexedTable(table).columns
    for node, some in ((child, parents), *((parent, [child]) for parent in parents)):
        observed = table.take(np.flatnonzero(~table.intervened[node]))
        assert counted_by(kernel, columns, node, some) == tally(observed, node, some)


@pytest.mark.parametrize("score", ["bdeu", "bds", "k2", "aic", "fnml"])  # none uses the size
@pytest.mark.parametrize("share", [0.05, 0.9])
@pytest.mark.parametrize(("rows", "most"), [(700, 1), (700, 300), (STRETCH * 64 + 70, 1)])
def test_a_family_scores_as_on_the_rows_that_did_not_set_its_child(score, share, rows, most):
    table = with_interventions(table_of(ARITY, rows), [0.5, share, 0])
    table = with_counts(table, most) if most > 1 else table
    observed = replace(table, intervened=None).take(np.flatnonzero(~table.intervened[1]))
    assert all_scores(table, score) == all_scores(observed, score)


@pytest.mark.parametrize("score", ["bdeu", "bds", "k2", "fnml"])
def test_a_variable_that_was_always_set_adds_nothing(score):
    assert set(all_scores(with_interventions(table_of(ARITY, 100), [0, 1]), score)) == {0}


def test_folding_keeps_apart_rows_that_differ_only_in_what_was_set():
    table = with_interventions(table_of([2, 2, 2], 25_000), [0.2, 0.5, 0])
    columns = IndexedTable(table).columns
    assert len(columns.labels) < 2000
    for node in range(3):
        observed, other = table.take(np.flatnonzero(~table.intervened[node])), [(node + 1) % 3]
        assert counted_by(count_by_rows, columns, node, other) == tally(observed, node, other)


def test_bdeu_is_bnlearns_mbde_on_sachs_experiments():
    """From shuffled rows. In the file's order, bnlearn 5.1 misses one row of PKC: 7.83 lower."""
    frame = pd.read_csv(reference_file("messy/sachs.interventional.txt"), sep=r"\s+")
    was_set = frame.columns.insert(0, "")[frame.pop("INT")].to_numpy(str)
    table = read_table(frame.astype(str)).table
    table = replace(table, intervened=np.array(table.names)[:, None] == was_set)
    dag = model_of(distbn.load("sachs")).dag
    assert score_dag(table, dag, find_score("bdeu")) == approx(-34507.979679, abs=1e-5)


def test_g_square_counts_cases_and_not_stored_rows():
    table, others = with_counts(random_table(0, variables=6, rows=30), 40), np.arange(6) > 1
    short, long = (GSquare(IndexedTable(each)) for each in (table, expanded(table)))
    assert np.array_equal(short.gains(0, others, (1,)), long.gains(0, others, (1,)))
    decisions = [test.independent(0, others, 1e-300, (1,)).tolist() for test in (short, long)]
    assert decisions[0] == decisions[1] == others.tolist()


@pytest.mark.parametrize("algorithm", [slow("order-ga"), "esl-ga", "pc-pso", "tabu+refine", "mwst"])
def test_a_search_on_counts_walks_the_path_of_the_expanded_table(algorithm):
    reading = read_table(as_frame(random_table(2, variables=7, rows=150)))
    table, options = with_counts(reading.table, 1200), {"algorithm": algorithm, "workers": 1}
    if algorithm != "order-ga":  # whose patience depends on the size
        options["generations"] = 3
    short, long = (
        distbn.learn(replace(reading, table=each), **options) for each in (table, expanded(table))
    )
    assert (short.network.arcs, short.score) == (long.network.arcs, long.score)
    assert short.evaluations == long.evaluations


class FromCounts(Score):
    def local_score(self, child, parents):
        counts = self.counts(child, parents)
        likelihood = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
        parameters = self.configurations(parents) * (self.states[child] - 1)
        return likelihood - parameters * np.log(self.rows) / 2


class FromCodes(FromCounts):
    def counts(self, child, parents):
        family = [*parents, child]
        counts = np.zeros([self.states[each] for each in family])
        np.add.at(counts, tuple(self.codes[family]), self.weights * ~self.intervened[child])
        counts = counts.reshape(-1, self.states[child])
        return counts[counts.any(axis=1)]


class Declared(FromCodes):
    uses_weights = uses_interventions = True


PLAIN = table_of(ARITY, 300)
DESIGNS = {
    "uses_weights": with_weights(with_counts(PLAIN, 9)),
    "uses_interventions": with_interventions(PLAIN, [0.2]),
}


@pytest.mark.parametrize("score", [FromCounts, Declared])
@pytest.mark.parametrize("table", [PLAIN, with_counts(PLAIN, 9), *DESIGNS.values()])
def test_a_plugin_sees_weights_and_interventions(score, table):
    expected = score_dag(table, DAG, find_score("bic"))
    assert score_dag(table, DAG, find_score(score)) == approx(expected, rel=1e-4)


def test_a_plugins_counts_and_rows_are_whole_if_the_weights_are():
    table = with_counts(PLAIN, 9)
    score = find_score(FromCounts).create(IndexedTable(table))
    assert (score.counts(0, (1,)).dtype, type(score.rows)) == (np.int64, int)
    assert score.counts(0, (1,)).sum() == score.rows == table.cases


@pytest.mark.parametrize("declaration", DESIGNS)
def test_a_plugin_that_reads_codes_must_declare_what_it_uses(declaration):
    with pytest.raises(InputError, match=f"FromCodes reads `codes`.*{declaration} = True"):
        Problem(DESIGNS[declaration], find_score(FromCodes), 0).check()
    for score in (FromCounts, Declared):
        Problem(DESIGNS[declaration], find_score(score), 0).check()


def test_blanks_that_are_to_be_filled_count_as_weights():
    codes = PLAIN.codes.copy()
    codes[:, 0] = BLANK
    with pytest.raises(InputError, match="uses_weights = True"):
        Problem(replace(PLAIN, codes=codes), find_score(FromCodes), 0).check()
