from types import SimpleNamespace

import numpy as np
import pytest

from cluster.pool import InProcessPool
from ensemble.graphs import Graph
from ensemble.members import Ensemble, MemberId, MemberResult, Task
from ensemble.resampling import Blocks, Bootstrap, Counted, Subsample


def draws(resampler, resamples, repeats=1, seed=0):
    """The rows and the seed that each member's learner gets."""
    calls = []

    def learn(sample, seed, time_limit):
        calls.append((sample.rows.tolist(), seed))
        return MemberResult(Graph([], []), 0.0, 1, 1)

    ensemble = Ensemble(
        SimpleNamespace(prepare=dict, learn=learn), resampler, resamples, repeats, seed
    )
    ended = ensemble.run(map(Task, ensemble.ids()), InProcessPool())
    return {task.id: calls[-1] for task, _ in ended}


def test_a_larger_run_contains_every_smaller_one():
    small, large = draws(Bootstrap(50), 2, 2), draws(Bootstrap(50), 4, 3)
    assert list(small) == [MemberId(0, 0), MemberId(0, 1), MemberId(1, 0), MemberId(1, 1)]
    assert small == {member_id: large[member_id] for member_id in small}


def test_no_two_members_share_rows_or_a_seed_even_across_seeds():
    calls = [*draws(Bootstrap(50), 4, 3).values(), *draws(Bootstrap(50), 4, 3, seed=1).values()]
    assert len({tuple(rows) for rows, _ in calls}) == len({seed for _, seed in calls}) == 24


def test_a_bootstrap_sample_is_as_long_as_the_table_and_repeats_rows():
    ((rows, _),) = draws(Bootstrap(5000), 1).values()
    assert len(rows) == 5000
    assert abs(len(set(rows)) / 5000 - (1 - 1 / np.e)) < 0.02


def test_a_subsample_repeats_no_row_and_is_never_empty():
    ((rows, _),) = draws(Subsample(100), 1).values()
    assert len(rows) == len(set(rows)) == 80
    assert draws(Subsample(1), 1)[0, 0][0] == [0]


def test_given_samples_are_assigned_to_the_repeats_in_order():
    calls = draws(Blocks([2, 1, 3, 1]), 2, 2)
    assert [rows for rows, _ in calls.values()] == [[0, 1], [2], [3, 4, 5], [6]]


@pytest.mark.parametrize("kind", [Bootstrap, Subsample])
def test_counted_cases_are_drawn_as_the_rows_of_the_expanded_table_are(kind):
    counts = np.array([5, 1, 30, 14])
    rows = kind(50).draw(0, np.random.default_rng(3)).rows
    drawn = Counted(kind(50), counts).draw(0, np.random.default_rng(3)).counts
    assert drawn.tolist() == np.bincount(np.repeat(range(4), counts)[rows], minlength=4).tolist()


@pytest.mark.parametrize(
    ("kind", "share", "variance"), [(Bootstrap, 1, 0.9), (Subsample, 0.8, 0.16)]
)
def test_a_billion_cases_are_drawn_with_the_right_mean_and_variance(kind, share, variance):
    resampler, rng = Counted(kind(10**9), np.array([1, 9]) * 10**8), np.random.default_rng(0)
    drawn = np.array([resampler.draw(0, rng).counts[0] for _ in range(2000)]) / 10**4
    assert (drawn.mean(), drawn.var()) == pytest.approx((share * 10**4, variance), rel=0.1)
