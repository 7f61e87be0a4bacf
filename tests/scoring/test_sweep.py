import numpy as np
import pytest
from hypothesis import given

from distbn.scoring.formulas import IMPOSSIBLE
from distbn.scoring.scorer import compute_score, make_scorer
from distbn.scoring.sweep import count_lanes, make_sweep, score_extensions
from tests.scoring.support import families, table_of
from tests.search.support import SCORES, row_of


def bits_of(words):
    """From [block, row] to [row, lane]."""
    return np.unpackbits(words.T.copy().view(np.uint8), axis=1, bitorder="little")


def test_each_row_has_the_bits_of_its_states():
    table = table_of([30, 2, 255, 32, 5, 3], rows=70)
    row_bits = make_sweep(make_scorer(table, "bic").columns).row_bits
    one_hot = np.hstack([np.eye(table.arity[v])[table.codes[v]] for v in (0, 1, 3, 4, 5)])
    assert np.array_equal(bits_of(row_bits), np.pad(one_hot, [(0, 0), (0, 128 - 72)]))


@pytest.mark.parametrize("count", [0, 1, 254, 255, 256, 511, 1000])
def test_lanes_are_counted_past_what_a_byte_holds(count):
    rng = np.random.default_rng(count)
    row_bits = rng.integers(0, 2**64, (3, 1000), np.uint64)
    row_bits[1] = 2**64 - 1
    rows, counts = rng.permutation(1000)[:count].astype(np.uint32), np.full(192, 7, np.uint32)
    count_lanes(row_bits, rows, counts)
    assert np.array_equal(counts, 7 + bits_of(row_bits)[rows].sum(axis=0))


@pytest.mark.parametrize("score", [*SCORES, "mdl"])
@given(family=families())
def test_a_sweep_gives_the_same_bits_as_one_family_at_a_time(score, family):
    table, child, parents = family
    columns, formula, *_ = make_scorer(table, score, slots=1)
    sweep, nodes = make_sweep(columns), np.arange(len(table.variables))
    candidates, scores = (nodes != child) & (nodes != 3), np.zeros(len(nodes), np.int64)
    for some in (parents, parents[1:]):  # the second starts from the first one's leavings
        score_extensions(sweep, columns, formula, child, row_of(some), candidates, scores)
        assert scores.tolist() == [
            compute_score(columns, formula, child, row_of([*some, other]))
            if candidates[other] and other not in some
            else IMPOSSIBLE
            for other in nodes
        ]
