import numpy as np
import pytest

from islands.schedule import snapshot_interval
from islands.snapshot import pack, unpack


def test_arrays_come_back_with_their_names_types_and_shapes():
    arrays = {
        "state.rng": np.array([2**63 + 1], np.uint64),
        "scalar": np.array(7),
        "empty": np.zeros((0, 3), np.int16),
        "flags": np.eye(3, dtype=bool)[::2],
    }
    again = unpack(pack(arrays))
    assert list(again) == list(arrays)
    for name, array in arrays.items():
        np.testing.assert_array_equal(again[name], array, strict=True)


def test_padding_is_compressed():
    assert len(pack({"lists": np.zeros(1_000_000)})) < 2_000


def test_nothing_is_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        pack({"objects": np.array([{}])})


@pytest.mark.parametrize("cost", [0.001, 0.1, 10])
@pytest.mark.parametrize("time_limit", [0.1, 4, float("inf")])
def test_snapshots_are_spaced_to_cost_under_a_twentieth(cost, time_limit):
    assert cost / snapshot_interval(cost, time_limit) < 0.05


def test_cheap_snapshots_come_every_few_seconds_and_sooner_under_a_short_limit():
    assert snapshot_interval(0.01) == 3
    assert snapshot_interval(0.01, time_limit=4) == 1
