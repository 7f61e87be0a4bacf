"""The scores of tables with measurements."""

import logging
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import as_row
from distbn.registry import find_score
from distbn.run.score_options import ScoreOptions
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT, in_nats
from distbn.scoring.graphs import score_dag
from distbn.scoring.independence import independence_test
from distbn.scoring.regressions import fit_linear, fit_logistic
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import estimate_gains, local_score, score_extensions
from distbn.search.problem import Problem
from tests.scoring.measured import plain_bic, random_columns, spec_of, table_from

GAUSSIAN, MIXED = [0] * 6, [2, 0, 3, 0, 0, 2]
FORMS = [("bic", GAUSSIAN), ("bge", GAUSSIAN), ("bge-scaled", GAUSSIAN), ("bic", MIXED)]
POOLED = "bic-pooled", MIXED


def families(nodes, most=3):
    for child in range(nodes):
        others = [each for each in range(nodes) if each != child]
        for size in range(most + 1):
            yield from ((child, parents) for parents in combinations(others, size))


def all_scores(table, name="bic"):
    score = spec_of(name).create(IndexedTable(table))
    listed = families(len(table.names))
    return np.array([in_nats(score.fixed_point_score(v, as_row(some))) for v, some in listed])


def formula_columns():
    """Without random numbers, so that R can make the same."""
    row = np.arange(1, 61)
    a, f = 3 + 2 * np.sin(row), row % 3
    b = np.cos(row**2) + a / 2 + f
    return {"a": a, "b": b, "c": 10 * (a - b + np.sin(row**3)), "f": f, "g": row**2 % 7 % 2}


# In bnlearn 5.1, with the columns above and f and g as factors:
#   score(model2network("[a][b|a][c|a:b]"), d[1:3], type = "bic-g"), and "aic-g" and "bge"
#   score(model2network("[f][g|f][a][b|a:f][c|a:b:f:g]"), d, type = "bic-cg"), and "aic-cg"
@pytest.mark.parametrize(
    ("name", "mixed", "expected"),
    [
        ("bic", False, -413.74257434),
        ("aic", False, -404.31802381),
        ("bge", False, -432.75230126),
        ("bic", True, -533.94189379),
        ("aic", True, -492.05500254),
    ],
)
def test_scores_are_those_of_bnlearn(name, mixed, expected):
    table = table_from(formula_columns()).select("abcfg" if mixed else "abc")
    arcs = ["ab", "ac", "bc", *(["fg", "fb", "fc", "gc"] if mixed else [])]
    dag = Dag(table.names, map(tuple, arcs))
    assert score_dag(table, dag, spec_of(name)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kinds", [GAUSSIAN, MIXED])
@pytest.mark.parametrize("design", ["plain", "weights", "experiments", "few rows"])
def test_a_score_is_the_likelihood_of_the_plain_estimates(kinds, design):
    rows, rng = {"few rows": 4 + 8 * any(kinds)}.get(design, 150), np.random.default_rng(0)
    table = table_from(random_columns(1, kinds, rows)[0])
    if design == "weights":
        table = replace(table, case_weights=rng.uniform(0.2, 2, rows))
    if design == "experiments":
        table = replace(
            table, intervened=rng.random((6, rows)) < [[0.3], [0.3], [0], [0], [0], [0]]
        )
    expected = [plain_bic(table, *family) for family in families(6)]
    # With experiments the two standardise, for the logistic prior, on different rows.
    close = {"experiments": 0.02 if any(kinds) else 1e-5, "few rows": 1e-3}.get(design, 1e-4)
    assert all_scores(table) == pytest.approx(expected, abs=close)


@pytest.mark.parametrize(("name", "kinds"), [*FORMS, POOLED])
def test_counts_are_repeated_rows(name, kinds):
    table, counts = table_from(random_columns(2, kinds, 60)[0]), np.arange(60) % 3 + 1
    expanded = all_scores(table.take(np.repeat(np.arange(60), counts)), name)
    assert all_scores(table.with_counts(counts), name) == pytest.approx(expanded, abs=1e-5)


@pytest.mark.parametrize(("name", "kinds"), [*FORMS, POOLED])
def test_a_score_is_the_same_integer_in_any_order_of_the_columns(name, kinds):
    columns, dag = random_columns(3, kinds, density=0.8)
    problems = [Problem(table_from(columns), spec_of(name), seed) for seed in range(4)]
    totals = {in_nats(each.candidate(each.graph_of(dag)).total) for each in problems}
    assert totals == {score_dag(table_from(columns), dag, spec_of(name))}


@pytest.mark.parametrize(("name", "kinds"), FORMS)
def test_equivalent_networks_tie_exactly(name, kinds):
    table, orders = table_from(random_columns(4, kinds)[0]), [(1, 3, 4), (4, 1, 3), (3, 4, 1)]
    graphs = [Dag(table.names, combinations([f"v{v:02}" for v in (0, *o)], 2)) for o in orders]
    assert len({score_dag(table, dag, spec_of(name)) for dag in graphs}) == 1


@pytest.mark.parametrize(("name", "kinds"), FORMS)
def test_extensions_and_estimates_agree_with_single_scores(name, kinds):
    knowledge = Knowledge(beliefs=[("v01", "v03", 0.9), ("v04", "v01", 0.01)], sparsity=0.7)
    scorer = Problem(table_from(random_columns(5, kinds)[0]), spec_of(name), 0, knowledge).scorer
    scores, estimates, pairs = np.zeros(6, np.int64), np.zeros(6), []
    for child, parents in families(6):
        others, row = np.arange(6) != child, as_row(parents)
        base = local_score(scorer, child, row)
        score_extensions(scorer, child, row, others, base, scores)
        estimate_gains(scorer, child, row, others, estimates)
        for other in np.flatnonzero(others):
            score = local_score(scorer, child, as_row(set(parents) ^ {other}))
            skipped = other in parents or score <= base
            assert scores[other] == score or (skipped and scores[other] == IMPOSSIBLE)
            pairs.append((estimates[other], (score - base) / UNIT, other in parents))
    estimated, exact, removal = np.array(pairs).T
    assert (estimated[exact > 0] > 0).mean() >= (0.99 if any(kinds) else 1)
    judged = (exact < 5) & ~(removal.astype(bool) & any(kinds))
    assert estimated[judged] == pytest.approx(exact[judged], abs=4 if any(kinds) else 0.01)


@pytest.mark.parametrize(("name", "kinds"), [form for form in FORMS if form[0] != "bge"])
def test_units_add_a_constant_to_each_variables_scores(name, kinds):
    columns = random_columns(6, kinds)[0]
    moved = columns | {"v01": 1e-9 * (columns["v01"] + 5), "v03": 1e200 * (columns["v03"] - 1e3)}
    gaps = all_scores(table_from(moved), name) - all_scores(table_from(columns), name)
    assert np.ptp(gaps.reshape(6, -1), axis=1).max() < 1e-5
    assert gaps.reshape(6, -1)[1, 0] == pytest.approx(200 * np.log(1e9))


@pytest.mark.parametrize(("name", "kinds"), [*FORMS, POOLED])
def test_bad_numbers_give_finite_scores(name, kinds):
    columns = random_columns(7, kinds)[0]
    columns |= {"v03": 1e9 * columns["v01"], "v04": 1e-9 * (columns["v00"] > 0)}
    for table in (table_from(columns).take(np.arange(rows)) for rows in (1, 2, 5, 200)):
        assert np.abs(all_scores(table, name)).max() < 1e5


def test_a_pooled_regression_shares_its_slopes_and_variance_where_that_pays():
    table = table_from(random_columns(1, MIXED)[0])
    expected, arity, cost, pooled = [], table.arity, np.log(200) / 2, 0
    for child, parents in families(6):
        discrete = [each for each in parents if arity[each]]
        measured = [table.numbers[table.names[each]] for each in parents if not arity[each]]
        score = plain_bic(table, child, parents, least_freedom=5)
        if arity[child]:
            score -= len(measured) * (arity[child] - 1) * cost / 2
        elif discrete:
            groups = np.unique(table.codes[discrete], axis=1, return_inverse=True)[1].ravel()
            design = np.column_stack([np.eye(groups.max() + 1)[groups], *measured])
            [squares] = np.linalg.lstsq(design, table.numbers[table.names[child]])[1]
            degrees, parameters = 200 - design.shape[1], arity[discrete].prod() + len(measured) + 1
            shared = -100 * np.log(2 * np.pi * squares / degrees) - degrees / 2 - parameters * cost
            score, pooled = max(score, shared), pooled + (shared > score)
        expected.append(score)
    assert pooled > 10
    assert all_scores(table, "bic-pooled") == pytest.approx(expected, abs=1e-4)


def test_collinear_columns_are_named(caplog):
    columns = random_columns(8, GAUSSIAN)[0]
    columns["total"] = columns["v01"] + 3 * columns["v04"]
    with caplog.at_level(logging.WARNING, "distbn"):
        Problem(table_from(columns), find_score("bic"), 0).check()
    assert "each other: total, v01, v04." in caplog.text


def test_an_infinity_is_named():
    columns, dag = random_columns(8, GAUSSIAN)
    columns["v02"][5] = np.inf
    with pytest.raises(InputError, match=r"finite numbers. Check v02"):
        score_dag(table_from(columns), dag, find_score("bic"))


@pytest.mark.parametrize(("name", "kinds"), [("k2", GAUSSIAN), ("bge", MIXED), ("bge", [2, 2])])
def test_a_score_for_another_kind_of_table_is_refused_unless_it_is_a_default(name, kinds):
    table = table_from(random_columns(0, kinds)[0])
    with pytest.raises(InputError, match=f"The score {name} does not apply to"):
        Problem(table, ScoreOptions(score=name).find_score(), 0)
    default = Problem(table, ScoreOptions().find_score(name), 0).score.name
    assert default == ("bic-pooled" if kinds == MIXED else "bic")


@pytest.mark.parametrize(("kinds", "parameters"), [([2, 3], 5), ([0, 0], 5), ([0, 3], 6)])
def test_the_penalty_is_a_multiple_of_bics(kinds, parameters):
    columns, dag = random_columns(0, kinds, density=1)
    once, thrice = (score_dag(table_from(columns), dag, spec_of("bic", each)) for each in (1, 3))
    assert once - thrice == pytest.approx(parameters * np.log(200))


def test_the_strict_model_refuses_a_measured_parent_of_a_discrete_variable():
    columns, dag = random_columns(0, [0, 2], density=1)
    with pytest.raises(InputError, match=r"--mixed strict.*v00 -> v01"):
        score_dag(table_from(columns), dag, ScoreOptions(mixed="strict").find_score())


@pytest.mark.parametrize("kinds", [(0, 0, 0), (0, 0, 2), (2, 0, 0), (0, 3, 0)])
def test_a_test_of_independence_keeps_its_level(kinds):
    columns = random_columns(0, kinds[:2], density=1)[0]
    unrelated = random_columns(1, [kinds[2]] * 100, density=0)[0]
    table = table_from(columns | {f"z{name}": values for name, values in unrelated.items()})
    test, places = independence_test(IndexedTable(table)), np.arange(102)
    assert not test.independent(1, places == 0, 0.2).any()
    assert 0.1 <= 1 - test.independent(1, places > 1, 0.2, (0,))[2:].mean() <= 0.32


def test_estimates_recover_the_coefficients():
    rng = np.random.default_rng(0)
    x, groups = rng.normal(50, 10, (20_000, 1)), rng.integers(2, size=20_000)
    given, mean = (x, groups, 2, np.ones(20_000)), groups - 5 + x[:, 0] / 10
    linear = fit_linear(mean + rng.normal(0, 1 + groups), *given)
    logistic = fit_logistic((mean + rng.logistic(size=20_000) > 0).astype(int), 2, *given)
    assert np.hstack([*linear.slopes, logistic.slopes[1]]) == pytest.approx(0.1, rel=0.05)
    assert [*linear.intercepts, *logistic.intercepts[:, 1]] == pytest.approx([-5, -4] * 2, rel=0.05)
    assert linear.deviations == pytest.approx([1, 2], rel=0.05)


def test_separated_states_have_finite_coefficients():
    x, groups = np.linspace(-1, 1, 100)[:, None], np.zeros(100, int)
    fitted = fit_logistic((x[:, 0] > 0).astype(int), 2, x, groups, 1, np.ones(100))
    assert 10 < fitted.slopes[1, 0] < 100
