import moocore
import numpy as np
import pytest

import distbn
from distbn.classify.exhaustive import allowed_dags, every_dag
from distbn.classify.front import measured
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.search.matrices.graphs import as_parent_sets
from tests.classify.support import balance_scale, classification, finished, iris, started
from tests.support import as_frame, random_table, slow


@pytest.mark.parametrize(("nodes", "count"), [(2, 3), (3, 25), (4, 543), (5, 29_281)])
def test_robinsons_numbers_of_dags(nodes, count):
    assert len(np.unique(every_dag(nodes), axis=0)) == count


def test_balance_scale_gives_the_papers_two_values():
    result = distbn.learn_pareto(balance_scale(), "side", exhaustive=True, pick="mdl")
    assert result.evaluations == 29_281
    assert result.score == pytest.approx(4573.725, abs=5e-4)
    assert result.network.arcs == [("side", name) for name in "abcd"]

    problem = classification(read_table(balance_scale()).table, "side")
    converging = problem.graph_of(Dag(problem.data.names, [(name, "side") for name in "abcd"]))
    member = measured(problem, converging)
    assert member.row["mdl"] == pytest.approx(9599.584, abs=5e-4)
    assert member.row["error"] > 0.5  # no held-out row shares its parents' states with another


def test_the_front_is_that_of_all_allowed_dags_measured_one_by_one():
    frame, knowledge = (
        as_frame(random_table(6, 4, 200, states=(3, 3))),
        {"forbidden": [["v000", "v001"]]},
    )
    table = read_table(frame).table
    problem = classification(table, knowledge=Knowledge(**knowledge), max_parents=2)
    dags = [problem.dag_of(as_parent_sets(arcs)) for arcs in every_dag(4) if arcs.sum(1).max() < 3]
    allowed = [dag for dag in dags if ("v000", "v001") not in dag.arcs]
    assert len(allowed_dags(problem)) == len(allowed)
    members = [measured(problem, problem.graph_of(dag)) for dag in allowed]
    expected = moocore.filter_dominated(
        np.array([(each.row["mdl"], each.row["error"]) for each in members])
    )
    result = distbn.learn_pareto(frame, "v000", exhaustive=True, knowledge=knowledge, max_parents=2)
    assert result.front[["mdl", "error"]].to_numpy().tolist() == sorted(expected.tolist())


@pytest.mark.parametrize("seed", [0, slow(1), slow(2)])
@pytest.mark.parametrize(("table", "target"), [(balance_scale, "side"), (iris, "target")])
def test_the_default_reaches_the_hypervolume_of_the_true_front(table, target, seed):
    true, found = (
        distbn.learn_pareto(table(), target, exhaustive=exhaustive, seed=seed).front.iloc[:, :2]
        for exhaustive in (True, False)
    )
    spread = (true.max() - true.min()).replace(0, 1)
    best, reached = (
        moocore.hypervolume(((front - true.min()) / spread).to_numpy(), ref=[1.1, 1.1])
        for front in (true, found)
    )
    assert 0.99 * best <= reached <= best


def test_a_dag_with_an_oversized_table_is_passed_over():
    table = random_table(0, variables=3, rows=50, states=(101, 101), parents=0)
    search = finished(started(classification(table), "exhaustive"))
    assert search.evaluations == 25 - 9  # all but those in which a node has both parents
