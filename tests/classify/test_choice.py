import numpy as np
import pytest

from distbn import InputError
from distbn.classify.choice import choose, non_dominated
from distbn.run.pareto_options import checked_pick

FRONT = np.array([(1000, 0.30), (1100, 0.22), (1300, 0.14), (2000, 0.10)])


@pytest.mark.parametrize(("pick", "member"), [("mdl", 0), ("knee", 2), ("error", 3), (1, 1)])
def test_each_pick(pick, member):
    assert choose(FRONT, pick) == member
    assert choose(FRONT * [1e-6, 100], pick) == member


def test_the_knee_of_two_members_is_the_better_classifier():
    assert choose(FRONT[:2], "knee") == 1
    assert choose(FRONT[:1], "knee") == 0


def test_pooling_keeps_the_first_of_equals_and_tells_large_scores_apart():
    large = 2**60
    points = np.array([(large + 1, 5), (large, 7), (large + 1, 5), (large + 2, 5), (large, 8)])
    assert non_dominated(points).tolist() == [1, 0]


def test_a_pick_is_a_name_or_a_row():
    assert [checked_pick(each) for each in ("Knee", "3", 0, np.int64(2))] == ["knee", 3, 0, 2]
    for bad in ("best", -1, 1.5, True, None, "²"):
        with pytest.raises(InputError, match="knee, error, log-loss, mdl or a row"):
            checked_pick(bad)
    with pytest.raises(InputError, match="last member is 3"):
        choose(FRONT, 4)
