from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB

import distbn
from distbn.classify.baselines import baseline
from distbn.graph.knowledge import Knowledge
from distbn.search.matrices.graphs import as_matrix, as_parent_sets
from tests.classify.support import GO, classification
from tests.support import as_frame, random_table

TABLE = random_table(4, variables=7, rows=600)


def dag_of(name, problem):
    return problem.dag_of(baseline(name, problem, GO))


def test_naive_bayes_gives_scikit_learns_probabilities():
    frame, counts = as_frame(TABLE), np.bincount(TABLE.codes[0]) + 0.5
    network = distbn.learn_pareto(frame, "v000", algorithm="naive-bayes").network
    peer = CategoricalNB(alpha=0.5, class_prior=counts / counts.sum())
    expected = peer.fit(TABLE.codes[1:].T, TABLE.codes[0]).predict_proba(TABLE.codes[1:].T)
    assert network.predict(frame, "v000").iloc[:, 1:].to_numpy() == pytest.approx(expected)


def test_tan_adds_the_tree_of_most_information_given_the_class():
    classes, information = TABLE.codes[0], np.zeros((7, 7))
    for u, v in combinations(range(1, 7), 2):
        for rows in (classes == each for each in set(classes)):
            information[u, v] += rows.mean() * mutual_info_score(*TABLE.codes[[u, v]][:, rows])
    tree = np.argwhere(minimum_spanning_tree(-information).toarray())
    dag = dag_of("tan", classification(TABLE))
    assert {frozenset(arc) for arc in dag.arcs if "v000" not in arc} == {
        frozenset(TABLE.names[node] for node in edge) for edge in tree
    }
    assert all("v000" in dag.parents[name] for name in TABLE.names[1:])
    assert max(map(len, dag.parents.values())) == 2


def test_tan_with_room_for_one_parent_is_naive_bayes():
    problem = classification(TABLE, max_parents=1)
    assert dag_of("tan", problem).arcs == dag_of("naive-bayes", problem).arcs


def test_tan_builds_its_tree_around_a_required_arc():
    problem = classification(TABLE, knowledge=Knowledge(required=[("v005", "v002")]))
    dag = dag_of("tan", problem)
    assert dag.parents["v002"] == ("v000", "v005")
    assert len(dag.arcs) == 6 + 5


def test_tan_keeps_an_arc_out_of_its_tree_that_is_hard_to_believe():
    plain = dag_of("tan", classification(TABLE))
    columns = dict(zip(TABLE.names, TABLE.codes, strict=True))
    u, v = min(
        (arc for arc in plain.arcs if "v000" not in arc),
        key=lambda arc: mutual_info_score(*map(columns.get, arc)),
    )
    doubts = Knowledge(beliefs=[(u, v, 1e-300), (v, u, 1e-300)])
    assert not {(u, v), (v, u)} & set(dag_of("tan", classification(TABLE, knowledge=doubts)).arcs)


def test_hill_climbing_ends_where_no_deletion_lowers_the_mdl():
    problem = classification(TABLE)
    graph = baseline("hc", problem, GO)
    assert as_matrix(graph).any()
    for arc in np.argwhere(as_matrix(graph)):
        fewer = as_matrix(graph)
        fewer[tuple(arc)] = False
        assert problem.candidate(as_parent_sets(fewer)).total < problem.candidate(graph).total


def test_a_baseline_that_was_cut_short_is_not_kept():
    problem = classification(TABLE)
    assert not as_matrix(baseline("hc", problem, ~GO)).any()
    assert as_matrix(baseline("hc", problem, GO)).any()
