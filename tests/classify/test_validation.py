from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.classify.validation import cross_validate, error_rate, make_validator, mean_log_loss
from distbn.data.table import Table, Variable, stratified_folds
from distbn.graph.parent_sets import no_parents
from distbn.scoring.fixed_point import UNIT
from distbn.search.matrices.graphs import as_parent_sets
from tests.classify.support import (
    held_out_weights,
    parent_lists,
    refitted_errors,
    refitted_posteriors,
)
from tests.support import random_table


def wandering_dags(nodes, rng):
    """Each differs from the last in one arc, or now and then in everything."""
    while True:
        order = rng.permutation(nodes)
        allowed = order[:, None] > order
        arcs = allowed & (rng.random((nodes, nodes)) < rng.random())
        for _ in range(3):
            yield as_parent_sets(arcs)
            arcs[tuple(rng.choice(np.argwhere(allowed)))] ^= True


@given(
    seed=st.integers(0, 10**6),
    nodes=st.integers(2, 6),
    rows=st.integers(2, 45),
    folds=st.integers(2, 12),
    slots=st.sampled_from([1, 4, 1024]),
)
def test_the_error_equals_that_of_a_refit_for_each_fold(seed, nodes, rows, folds, slots):
    rng, table = np.random.default_rng(seed), random_table(seed, nodes, rows)
    target = int(rng.integers(nodes))
    fold_of_row = stratified_folds(table.codes[target], folds, seed)
    validator = make_validator(table, target, fold_of_row, slots)
    for _, graph in zip(range(5), wandering_dags(nodes, rng), strict=False):
        expected = refitted_errors(table, parent_lists(graph), target, fold_of_row)
        assert cross_validate(validator, graph).errors == expected


@given(
    seed=st.integers(0, 10**6),
    counted=st.booleans(),
    weighed=st.booleans(),
    share=st.sampled_from([0, 0.3]),
)
def test_so_does_the_error_with_weights_and_interventions(seed, counted, weighed, share):
    rng, table = np.random.default_rng(seed), random_table(seed, 4, 25)
    table = replace(
        table,
        counts=rng.integers(1, 40, 25) if counted else None,
        case_weights=rng.integers(1, 64, 25) / 16 if weighed else None,
        intervened=rng.random((4, 25)) < share if share else None,
    )
    folds = stratified_folds(table.codes[0], 4, seed)
    validator = make_validator(table, 0, folds, slots=4)
    for _, graph in zip(range(4), wandering_dags(4, rng), strict=False):
        wrong = refitted_errors(table, parent_lists(graph), 0, folds)
        assert error_rate(validator, graph) == wrong / held_out_weights(table, 0).sum()


def test_a_billion_cases_overflow_nothing():
    """`x` always shows the class, but for one case."""
    variables = Variable("class", ("a", "b")), Variable("x", ("0", "1"))
    codes = np.array([[0, 1, 0, 1, 0], [0, 1, 0, 1, 1]], np.uint8)
    table = Table(variables, codes, counts=np.array([*[250_000_000] * 4, 1]))
    graph = as_parent_sets(np.tri(2, k=-1, dtype=bool))
    for weights in (None, np.ones(5)):
        validator = make_validator(
            replace(table, case_weights=weights), 0, np.array([0, 0, 1, 1, 1])
        )
        assert error_rate(validator, graph) == 1 / table.cases
        assert cross_validate(validator, graph).brier / UNIT == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 1.7, 120)])
def test_the_brier_score_is_that_of_each_class_against_its_strongest_wrong_class(weights):
    table = replace(random_table(5, 5, 120, states=(3, 3)), case_weights=weights)
    folds = stratified_folds(table.codes[0], 10, 0)
    graph = as_parent_sets(np.tri(5, k=-1, dtype=bool) & (np.arange(5) < 2))
    joints = refitted_posteriors(table, parent_lists(graph), 0, folds)
    expected = sum(
        weight * float(2 / (1 + row[true] / max(row[:true] + row[true + 1 :])) ** 2)
        for row, true, weight in zip(joints, table.codes[0], table.weights, strict=True)
    )
    brier = cross_validate(make_validator(table, 0, folds), graph).brier / UNIT
    assert brier == pytest.approx(expected, abs=table.rows / 200)


@pytest.mark.parametrize("seed", range(6))
def test_the_log_loss_equals_that_of_a_refit_for_each_fold(seed):
    rng, table = np.random.default_rng(seed), random_table(seed, 4, 30)
    table = replace(
        table,
        counts=rng.integers(1, 4000, 30) if seed % 2 else None,
        case_weights=rng.integers(1, 64, 30) / 16 if seed % 3 else None,
        intervened=rng.random((4, 30)) < 0.3 if seed > 3 else None,
    )
    folds = stratified_folds(table.codes[0], 4, seed)
    validator = make_validator(table, 0, folds, slots=4, log_loss=True)
    for _, graph in zip(range(4), wandering_dags(4, rng), strict=False):
        joints = refitted_posteriors(table, parent_lists(graph), 0, folds)
        own = [
            float(row[true] / sum(row)) for row, true in zip(joints, table.codes[0], strict=True)
        ]
        expected = np.average(-np.log(own), weights=held_out_weights(table, 0))
        assert mean_log_loss(validator, graph) == pytest.approx(expected, abs=3e-5)


def test_the_loss_does_not_depend_on_what_was_evaluated_before():
    table = random_table(1, 7, 500)
    folds = stratified_folds(table.codes[2], 10, 0)
    used = make_validator(table, 2, folds, slots=8)
    for _, graph in zip(range(60), wandering_dags(7, np.random.default_rng(0)), strict=False):
        assert cross_validate(used, graph) == cross_validate(make_validator(table, 2, folds), graph)


def test_a_tie_goes_to_the_first_class():
    """Each fold holds one row of each class, so every prediction is a tie."""
    variables = Variable("class", ("a", "b", "c")), Variable("x", ("0", "1"))
    table = Table(variables, np.array([[0, 1, 2] * 4, [0] * 12], np.uint8))
    validator = make_validator(table, 0, np.arange(12) // 3)
    assert cross_validate(validator, no_parents(2)).errors == 8


@given(st.lists(st.integers(0, 4), min_size=2, max_size=80), st.integers(2, 12))
def test_folds_share_out_the_rows_and_each_class_evenly(classes, folds):
    classes = np.array(classes, np.uint8)
    fold_of_row = stratified_folds(classes, folds, 0)
    for rows in (fold_of_row, *(fold_of_row[classes == each] for each in range(5))):
        assert np.ptp(np.bincount(rows, minlength=folds)) <= 1
