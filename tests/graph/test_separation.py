from itertools import chain, combinations

import networkx as nx
import numpy as np
import pytest
from pgmpy.base import DAG

import distbn
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.graph import Graph
from distbn.model.graph_sources import load_graph
from tests.model.networks import random_dag


def subsets(names):
    return chain.from_iterable(combinations(names, size) for size in range(len(names) + 1))


def in_pgmpy(dag):
    peer = DAG(dag.arcs)
    peer.add_nodes_from(dag.nodes)
    return peer


@pytest.mark.parametrize("seed", range(5))
def test_separation_and_blankets_equal_pgmpys(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, list("abcdefghij"), 0.25)
    graph, peer, answers = Graph(dag), in_pgmpy(dag), []
    for _ in range(60):
        first, second, *rest = map(str, rng.permutation(dag.nodes))
        given = rest[: rng.integers(5)]
        answers.append(graph.d_separated(first, second, given))
        assert answers[-1] != peer.is_dconnected(first, second, given)
    assert set(answers) == {True, False}
    for name in dag.nodes:
        assert graph.markov_blanket(name) == sorted(peer.get_markov_blanket(name))
        assert graph.children(name) == sorted(peer.get_children(name))


def is_valid(dag, treatment, outcome, adjusted):
    """The adjustment criterion of Shpitser and others (2010), path by path."""
    graph = nx.DiGraph(in_pgmpy(dag))
    below = {node: nx.descendants(graph, node) | {node} for node in graph}
    for path in nx.all_simple_paths(graph.to_undirected(), treatment, outcome):
        if nx.is_path(graph, path):
            if any(below[node] & adjusted for node in path[1:]):
                return False
        elif all(
            below[node] & adjusted
            if {before, after} <= set(dag.parents[node])
            else node not in adjusted
            for before, node, after in zip(path, path[1:], path[2:], strict=False)
        ):
            return False
    return True


def test_adjustment_sets_are_the_minimal_valid_ones():
    counts = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        dag = random_dag(rng, list("abcdefg"), 0.4)
        treatment, outcome = dag.topological_order[-2:][:: 1 if seed % 5 else -1]
        if seed % 3 == 0:
            treatment = dag.topological_order[3]
        others = sorted(set(dag.nodes) - {treatment, outcome})
        hidden = [others.pop(rng.integers(5))] if seed % 2 else []
        valid = [
            set(each) for each in subsets(others) if is_valid(dag, treatment, outcome, set(each))
        ]
        minimal = [sorted(each) for each in valid if not any(other < each for other in valid)]
        graph = Graph(dag)
        assert graph.adjustment_sets(treatment, outcome, unobserved=hidden) == minimal
        optimal = graph.optimal_adjustment_set(treatment, outcome, unobserved=hidden)
        assert optimal is None or set(optimal) in valid
        counts.add(len(minimal))
    assert {0, 1, 2, 3} <= counts


def test_the_optimal_set_has_the_outcomes_causes_and_no_instrument():
    graph = load_graph("dag { i -> x -> m -> y  x <- c -> d -> y  p -> m  m -> after }")
    assert graph.adjustment_sets("x", "y") == [["c"], ["d"]]
    assert graph.optimal_adjustment_set("x", "y") == ["d", "p"]
    assert graph.optimal_adjustment_set("x", "y", unobserved="d") is None
    assert graph.optimal_adjustment_set("y", "x") is None


def test_the_search_stops_among_a_billion_sets():
    paths = [[(f"a{n}", "x"), (f"a{n}", f"b{n}"), (f"b{n}", "y")] for n in range(30)]
    found = load_graph(chain(*paths)).adjustment_sets("x", "y", most=7)
    assert (len(set(map(tuple, found))), set(map(len, found))) == (7, {30})


def test_nothing_latent_is_adjusted_for():
    assert load_graph("dag { x -> y  x <-> y }").adjustment_sets("x", "y") == []
    graph = load_graph("dag { u [latent]  x <- u -> z -> y  x -> y }")
    assert graph.adjustment_sets("x", "y") == [["z"]]
    bias = load_graph("dag { x <-> m <-> y }")
    assert (bias.d_separated("x", "y"), bias.d_separated("x", "y", "m")) == (True, False)


def test_known_directions_narrow_the_class():
    dag = Dag("abc", [("a", "b"), ("b", "c")])
    assert Graph(dag).equivalence_class() == ([], list(dag.arcs))
    assert Graph(dag, [("a", "b")]).equivalence_class().directed == list(dag.arcs)


def test_a_bad_question_is_refused():
    graph = load_graph([(0, 1), (1, 2)])
    assert graph.d_separated(0, [2], given=np.int64(1))
    for ask, message in [
        (lambda: graph.d_separated(0, 2, [1, 2]), "'2' is named twice"),
        (lambda: graph.d_separated([], 2), "at least one"),
        (lambda: graph.markov_blanket("x"), "Unknown variable 'x'"),
        (lambda: graph.adjustment_sets(1, "1"), "both the treatment and the outcome"),
        (lambda: graph.adjustment_sets(0, 1, most=0), "--most"),
    ]:
        with pytest.raises(InputError, match=message):
            ask()


def test_adjustment_in_a_learned_network_names_the_open_directions(caplog):
    frame = distbn.load("asia").sample(500)[["smoke", "bronc"]]
    learned = distbn.learn(frame, algorithm="hc", workers=1).network
    load_graph(learned.arcs).adjustment_sets("smoke", "bronc")
    assert "cannot tell" not in caplog.text
    learned.adjustment_sets("smoke", "bronc")
    assert f"cannot tell the direction of {' -> '.join(learned.arcs[0])}" in caplog.text
