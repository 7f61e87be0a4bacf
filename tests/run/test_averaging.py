"""From sampled graphs to strengths, relations and a run's folder."""

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.graph.frequencies import count_relatives
from distbn.graph.parent_sets import as_row
from distbn.model.graph import Graph
from distbn.model.network import source_of
from distbn.run import averaging
from distbn.run.averaging import AveragedResult, average_sample
from distbn.run.learn import LearnJob
from distbn.run.options import LearnOptions
from tests.model.networks import random_dag
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=0, variables=4)).set_axis([*"abcd"], axis=1).assign(same="x")


def averaged(graphs, weights=None, **options):
    """`ab bc` is a -> b -> c."""
    job = LearnJob(FRAME, LearnOptions.check(options))
    dags = [Dag(FRAME, map(tuple, graph.split())) for graph in graphs]
    average = average_sample(job.problem, np.array(list(map(job.problem.graph_of, dags))), weights)
    record = job.record(average.score, 0.0, 0, "converged", 1)
    return AveragedResult(average, record | {"command": "posterior", "threshold": 0.5}, [])


def rows(frame):
    return {first + second: rest for first, second, *rest in frame.values.tolist()}


@pytest.mark.parametrize("seed", range(12))
def test_the_counts_are_those_of_each_graph_in_turn(seed):
    rng, names = np.random.default_rng(seed), [*"abcdefg"]
    dags = [random_dag(rng, names, rng.uniform(0.2, 0.9)) for _ in range(40)]
    weights, fixed = rng.integers(5, size=len(dags)), rng.random((7, 7)) < seed / 60
    known = {(names[parent], names[child]) for child, parent in np.argwhere(fixed)}
    expected = np.zeros((5, 7, 7), np.int64)
    for dag, weight in zip(dags, weights, strict=True):
        reversible, graph = reversible_arcs(dag, known), Graph(dag)
        compelled = set(dag.arcs) - reversible
        paths, directed = (
            nx.transitive_closure_dag(nx.DiGraph(list(arcs))).edges
            for arcs in (dag.arcs, compelled)
        )
        blankets = {(other, name) for name in names for other in graph.markov_blanket(name)}
        for kind, pairs in enumerate([compelled, reversible, paths, blankets, directed]):
            for other, name in pairs:
                expected[kind, names.index(name), names.index(other)] += weight
    graphs = [[as_row(map(names.index, dag.parents[name])) for name in names] for dag in dags]
    np.testing.assert_array_equal(count_relatives(np.array(graphs), weights, fixed), expected)


def test_shares_are_of_classes_and_relations_of_graphs():
    result = averaged(["ab bc", "ab cb", "ab cb bd"], [1, 2, 1])
    assert rows(result.strengths) == {
        "ab": [1, 0.875, 0.75, 0, 0.25, "directed"],
        "cb": [1, 0.875, 0.75, 0, 0.25, "directed"],
        "bd": [0.25, 1, 1, 0, 0, "directed"],
    }
    assert result.network.arcs == [("a", "b"), ("c", "b")]
    assert result.score == distbn.score(result.network, FRAME)
    relations = rows(result.relations)
    assert (relations["ac"], relations["ca"]) == ([0, 0.25, 0.75, 0], [0, 0, 0.75, 0])
    assert (relations["bc"], relations["ad"]) == ([0.25, 0.25, 1, 0], [0, 0.25, 0, 0.25])
    assert "da" not in relations


def test_knowledge_narrows_the_classes():
    assert set(averaged(["ab bc"]).strengths["mark"]) == {"undetermined"}
    assert set(averaged(["ab bc"], knowledge={"roots": ["a"]}).strengths["forward"]) == {1}


def test_the_folder_has_the_tables_the_graphs_and_a_report(tmp_path):
    (result := averaged(["ab bc", "ab cb", "ab cb"])).save(tmp_path)
    for name in ("strengths", "relations"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / f"{name}.csv"), getattr(result, name))
    saved = source_of(distbn.load(tmp_path)).graphs
    assert saved.posterior
    assert sorted(saved().weights) == [1, 2]
    assert "Ancestors and Markov blankets" in (tmp_path / "report.html").read_text()


def test_many_graphs_are_thinned_by_their_weights(monkeypatch):
    monkeypatch.setattr(averaging, "MOST_STORED_GRAPHS", 10)
    single = ["".join(arc) for arc in permutations("abcd", 2)]
    stored = source_of(averaged(single, [0, 70, 0, 30] + [0] * 8).network).graphs()
    found = {stored.model(number).dag.arcs: weight for number, weight in enumerate(stored.weights)}
    assert found == {(("a", "c"),): 7, (("b", "a"),): 3}


def test_the_picture_and_the_tables_show_the_marks_also_after_loading(tmp_path, caplog):
    graphs = ["ab bc db"] * 3 + ["ab ca db"] * 2 + ["bc ca"] * 2
    forbidden = [["b", "a"], ["c", "b"], ["d", "c"]]
    beliefs = [["c", "a", 0.6]]
    result = averaged(graphs, knowledge={"forbidden": forbidden, "beliefs": beliefs})
    result.save(tmp_path)
    assert rows(result.strengths)["ac"] == [4 / 7, 0, 0, 1, 0, "against the vote"]
    assert "Turned against the vote, to avoid a cycle or too many parents: a -> c" in caplog.text
    assert "<td>against the vote</td>" in (tmp_path / "report.html").read_text()
    distbn.load(tmp_path).export(picture := tmp_path / "picture.dot")
    assert '"a" -> "c" [style=dotted' in picture.read_text()
    assert distbn.load_graph(picture).arcs == result.network.arcs


def test_an_arc_that_the_consensus_alone_would_leave_open_is_drawn_as_voted(tmp_path):
    result = averaged(["ab cb", "ab db", "ab"])
    result.network.export(picture := tmp_path / "picture.dot")
    assert result.network.arcs == [("a", "b")]
    assert "dashed" not in picture.read_text()
