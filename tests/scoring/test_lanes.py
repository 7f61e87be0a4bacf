import numpy as np
import pytest

from distbn.scoring.counting import index_columns
from distbn.scoring.lanes import count_lanes, make_lanes
from tests.scoring.support import table_of


def bits_of(words):
    """From [block, row] to [row, lane]."""
    return np.unpackbits(words.T.copy().view(np.uint8), axis=1, bitorder="little")


def test_each_row_has_the_bits_of_its_states():
    table = table_of([30, 2, 255, 32, 5, 3], rows=70)
    lanes = make_lanes(index_columns(table))
    one_hot = np.hstack([np.eye(table.arity[v])[table.codes[v]] for v in (0, 1, 3, 4, 5)])
    padded = np.pad(one_hot, [(0, 0), (0, 128 - 72)])
    assert np.array_equal(bits_of(lanes.row_bits), padded)
    assert np.array_equal(lanes.totals, padded.sum(axis=0))


@pytest.mark.parametrize("heavy", [0, 64, 320])
@pytest.mark.parametrize("order", [np.sort, np.asarray])
@pytest.mark.parametrize("count", [0, 1, 254, 255, 256, 511, 1000])
def test_lanes_are_weighed_and_counted_past_what_a_byte_holds(count, order, heavy):
    rng = np.random.default_rng(count)
    row_bits = rng.integers(0, 2**64, (3, 1000), np.uint64)
    row_bits[1] = 2**64 - 1
    weights = np.repeat(np.uint32([1024, 2, 1]), [heavy, heavy, 1000 - 2 * heavy])
    rows = order(rng.permutation(1000)[:count]).astype(np.uint32)
    counts = np.full(192, 7, np.uint32)
    count_lanes(row_bits, weights, rows, counts)
    assert np.array_equal(counts, 7 + weights[rows] @ bits_of(row_bits)[rows])
