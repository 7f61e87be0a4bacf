import pytest

from distbn.data.table import Variable
from distbn.report.states import reading_order


@pytest.mark.parametrize(
    "states",
    [
        ["<=-2.5", "(-2.5, 2]", "(2, 10]", ">10", "missing"],
        ["(-Inf,1]", "(1,200]", "(200,1e+03]", "(1e+03,Inf]"],
        ["Under 18", "18-64", "65+", "Refused"],
        ["<$5,000", "$5,000 to $19,999", "$20,000 to $100,000", "over $100,000"],
        ["<5", "5", ">5"],
    ],
)
def test_ranges_that_came_as_text_go_by_their_numbers(states):
    variable = Variable("x", tuple(sorted(states)))
    assert [variable.states[code] for code in reading_order(variable)] == states


def test_other_orders_stay():
    assert reading_order(Variable("x", (">5", "<5"), ordered=True)) == [0, 1]
    assert reading_order(Variable("x", ("bus", "car", "2 wheels"))) == [0, 1, 2]
