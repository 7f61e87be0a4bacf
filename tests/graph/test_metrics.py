import pytest

from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare


def dag(arcs, nodes="abcde"):
    return Dag(nodes, map(tuple, arcs.split()))


def test_each_kind_of_difference_is_listed_and_counted():
    result = compare(dag("ab cb ae"), dag("ab bc cd de"))
    assert result.added == (("a", "e"),)
    assert result.missing == (("c", "d"), ("d", "e"))
    assert result.reversed == (("c", "b"),)
    assert (result.precision, result.sensitivity) == (1 / 3, 1 / 4)
    assert result.f1 == pytest.approx(2 / (3 + 4))
    assert (result.shd_dag, result.shd_cpdag, result.shd_skeleton) == (4, 5, 3)


def test_equivalent_graphs_differ_only_as_dags():
    result = compare(dag("ab"), dag("ba"))
    assert (result.shd_dag, result.shd_cpdag, result.shd_skeleton) == (1, 0, 0)
    assert (result.f1, result.specificity) == (0, 1)


def test_a_collider_differs_from_a_chain_in_both_edges():
    result = compare(dag("ab cb"), dag("ab bc"))
    assert (result.shd_dag, result.shd_cpdag, result.shd_skeleton) == (1, 2, 0)


def test_specificity_counts_the_diagonal_and_isolated_nodes():
    # Eight variables and eight arcs, as in Asia, where one added arc gives the published 0.964.
    arcs = "ab ac ad ae bc bd be cd"
    result = compare(dag(arcs + " fg", "abcdefgh"), dag(arcs, "abcdefgh"))
    assert result.specificity == 27 / 28


@pytest.mark.parametrize(
    ("learned", "reference", "figures"),
    [("", "", (1, 1, 1)), ("", "ab", (1, 0, 0)), ("ab", "", (0, 1, 0))],
)
def test_empty_graphs_have_figures_too(learned, reference, figures):
    result = compare(dag(learned), dag(reference))
    assert (result.precision, result.sensitivity, result.f1) == figures


def test_different_variables_are_named():
    with pytest.raises(InputError, match=r"Only the network has: c\. Only the reference has: d, e"):
        compare(dag("ab", "abc"), dag("ab", "abde"))
