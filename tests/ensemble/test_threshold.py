import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ensemble.threshold import estimate_threshold


def by_definition(strengths):
    """Try every level for the ideal distribution function, and take the best one's quantile."""
    grid = (np.arange(1010) + 0.5) / 1010
    observed = (np.array(strengths)[:, None] <= grid).mean(axis=0)
    levels = np.arange(len(strengths) + 1) / len(strengths)
    noisy = np.abs(observed - levels[:, None]).mean(axis=1).argmin()
    return sorted(strengths)[noisy - 1] if noisy else 0


@given(st.lists(st.integers(0, 101).map(lambda votes: votes / 101), min_size=1, max_size=30))
def test_the_closed_form_minimises_the_distance_to_ideal_strengths(strengths):
    assert estimate_threshold(strengths) == by_definition(strengths)


def test_it_is_the_strongest_of_the_pairs_taken_for_noise():
    assert estimate_threshold([0.0460, 0.2242, 0.3921, 0.7689, 0.8935, 0.9439]) == 0.3921


def test_with_no_strengths_it_is_zero():
    assert estimate_threshold([]) == 0
