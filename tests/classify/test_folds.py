import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.classify.folds import fold_cases
from distbn.data.table import stratified_folds


@given(
    rows=st.lists(st.tuples(st.integers(0, 3), st.integers(1, 30)), min_size=1, max_size=20),
    k=st.integers(2, 12),
)
def test_counted_cases_get_the_folds_of_repeated_rows(rows, k):
    classes, counts = np.array(rows).T
    row_of_case = np.repeat(np.arange(len(rows)), counts)
    fold_of_case = stratified_folds(classes[row_of_case], k, seed=3)
    folds = fold_cases(classes, counts, k, seed=3)
    for fold in range(k):
        expected = np.bincount(row_of_case[fold_of_case == fold], minlength=len(rows))
        assert folds.held_out(fold).tolist() == expected.tolist()


def test_a_huge_class_is_spread_at_random_and_a_small_one_still_evenly():
    classes = np.array([1, 1, *[0] * 2001], np.uint8)
    counts = np.array([7, 13, 10**12, *[50] * 2000])
    folds = fold_cases(classes, counts, 10, seed=0)
    held_out = np.array([folds.held_out(fold) for fold in range(10)])
    assert held_out.sum(axis=0).tolist() == counts.tolist()
    assert held_out[:, :2].sum(axis=1).tolist() == [2] * 10
    assert held_out[:, 2] == pytest.approx(10**11, rel=1e-4)
    assert held_out[:, 3:].var() == pytest.approx(50 * 0.1 * 0.9, rel=0.05)
