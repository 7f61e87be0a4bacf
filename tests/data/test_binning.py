from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.data.bins.binning import bin_codes, bin_labels, caim_cuts, quantile_cuts, uniform_cuts


def counts(values, cuts):
    return np.bincount(bin_codes(values, cuts), minlength=len(cuts) + 1).tolist()


def plain_caim(values, classes):
    def criterion(cuts):
        bins = bin_codes(values, sorted(cuts))
        members = [classes[bins == each] for each in range(len(cuts) + 1)]
        terms = [Fraction(int(np.bincount(each).max()) ** 2, len(each)) for each in members]
        return sum(terms) / len(terms)

    candidates = [(low + high) / 2 for low, high in pairwise(np.unique(values))]
    cuts = []
    while candidates:
        best = max(candidates, key=lambda cut: criterion([*cuts, cut]))
        if len(cuts) + 1 >= len(set(classes)) and criterion([*cuts, best]) <= criterion(cuts):
            break
        cuts.append(best)
        candidates.remove(best)
    return tuple(sorted(cuts))


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 3)), min_size=1, max_size=40))
def test_caim_matches_a_naive_implementation(rows):
    values, classes = np.array(rows).T
    assert caim_cuts(values, classes) == plain_caim(values, classes)


def test_caim_separates_classes_and_ignores_nan():
    assert caim_cuts([0.1, 0.2, 0.4, 0.7, 5, np.nan], list("aabbca")) == (0.3, 2.85)


def test_quantile_bins_hold_equal_counts():
    values = np.random.default_rng(0).lognormal(size=1000)
    assert counts(values, quantile_cuts(values, 4)) == [250] * 4


@pytest.mark.parametrize(("value", "expected"), [(0, [700, 10, 10, 10]), (99, [10, 10, 10, 700])])
def test_a_frequent_value_takes_one_bin(value, expected):
    values = [value] * 700 + list(range(1, 31))
    assert counts(values, quantile_cuts(values, 4)) == expected


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.integers(2, 9))
def test_no_quantile_bin_is_empty_and_labels_are_distinct(values, bins):
    cuts = quantile_cuts(values, bins)
    assert len(set(bin_labels(cuts))) == len(cuts) + 1 == min(bins, len(set(values)))
    assert min(counts(values, cuts)) > 0


def test_uniform_bins_have_equal_widths():
    assert uniform_cuts([-0.2, 0.1, 0.4, np.nan, np.inf], 6) == (-0.1, 0, 0.1, 0.2, 0.3)


@pytest.mark.parametrize("values", [[], [np.nan], [3, 3]])
def test_nothing_to_cut(values):
    assert quantile_cuts(values, 3) == uniform_cuts(values, 3) == caim_cuts(values, values) == ()


def test_labels_say_where_an_edge_belongs():
    assert bin_labels((2.0, 3.5)) == ["<=2", "(2, 3.5]", ">3.5"]
    assert bin_codes([2, 2.1, 3.5, 9], (2.0, 3.5)).tolist() == [0, 1, 1, 2]
