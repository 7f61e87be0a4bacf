import numpy as np
import pytest
from hypothesis import given

from distbn.graph.parent_sets import NONE, as_row
from distbn.limits import MAX_PARENTS, MAX_TABLE_CELLS
from distbn.scoring import counting
from tests.scoring.support import counted_by, families, table_of, tally

WITH_BIT_SETS = families(states=(1, 2, 3, 4, 7, counting.MOST_STATES_AS_BITS))


@given(families())
def test_a_bit_set_holds_the_rows_that_show_its_state(family):
    table = family[0]
    columns = counting.index_columns(table)
    bits = np.unpackbits(columns.bit_sets.view(np.uint8), axis=1, bitorder="little")
    for codes, states, first in zip(table.codes, table.arity, columns.first_bit, strict=True):
        assert (first == NONE) == (states > counting.MOST_STATES_AS_BITS)
        for state in range(0 if first == NONE else states):
            assert np.array_equal(bits[first + state].nonzero(), (codes == state).nonzero())


@pytest.mark.parametrize("words", [1, 3, 8, 37])
def test_operations_on_bit_sets(words):
    first, second, both = np.random.default_rng(words).integers(0, 2**64, (3, words), np.uint64)
    assert counting.count_common(first, second) == np.bitwise_count(first & second).sum()
    assert counting.intersect(first, second, both)
    assert (both == first & second).all()
    assert not counting.intersect(first, ~first, both)


@given(WITH_BIT_SETS)
def test_counting_by_bits(family):
    table, child, parents = family
    columns = counting.index_columns(table)
    for some in (parents, parents[1:], parents):  # each starts from the last one's leavings
        assert counted_by(counting.count_by_bits, columns, child, some) == tally(table, child, some)


@pytest.mark.parametrize("kernel", [counting.count_by_rows, counting.count_family])
@given(family=families())
def test_counting_any_family(kernel, family):
    table, child, parents = family
    columns = counting.index_columns(table)
    for some in (parents, parents[1:], parents):
        assert counted_by(kernel, columns, child, some) == tally(table, child, some)
    assert not columns.renumbered.any()


@pytest.mark.parametrize("kernel", [counting.count_by_bits, counting.count_by_rows])
def test_the_most_parents(kernel):
    table, parents = table_of([2] * (MAX_PARENTS + 1), 500), range(1, MAX_PARENTS + 1)
    columns = counting.index_columns(table)
    assert counted_by(kernel, columns, 0, parents) == tally(table, 0, parents)


def test_the_number_of_configurations_does_not_overflow():
    arity = np.full(MAX_PARENTS, 255)
    assert counting.configurations_of(arity, as_row([0, 1])) == 255**2
    assert counting.configurations_of(arity, as_row(range(MAX_PARENTS))) > MAX_TABLE_CELLS
