"""Interventions, from the search to the directions that are reported."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.equivalence import arcs_across, reversible_arcs
from distbn.graph.knowledge import Knowledge
from distbn.model.arcs import Arcs
from distbn.model.causal_graph import to_pgmpy_graph
from distbn.registry import ALGORITHMS, find_score
from distbn.run.fusion import FusionRules
from distbn.search.problem import Problem
from tests.graph.test_equivalence import v_structures
from tests.model.networks import random_dag


def chain(order, share_set=0.5):
    """A chain in this order, whose middle an experiment set in some rows."""
    rng = np.random.default_rng(0)
    first, coin, was_set, *noise = rng.random((5, 2000)) < [[0.5], [0.5], [share_set], [0.1], [0.1]]
    middle = np.where(was_set, coin, first ^ noise[0])
    reading = read_table(
        pd.DataFrame(dict(zip(order, (first, middle, middle ^ noise[1]), strict=True)))
    )
    intervened = (np.array(reading.table.names) == order[1])[:, None] & was_set
    return replace(reading, table=replace(reading.table, intervened=intervened))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("order", ["abc", "cba"])
def test_every_algorithm_directs_a_chain_whose_middle_was_set(algorithm, order):
    options = {"algorithm": algorithm, "score": "bic", "generations": 20, "workers": 1}
    arcs = distbn.learn(chain(order), **options).network.arcs
    assert set(map("".join, arcs)) == {order[:2], order[1:]}


@pytest.mark.parametrize("algorithm", ["order-ga", "esl-ga", "bnc-pso", "mwst"])
@pytest.mark.parametrize("seed", range(3))
def test_a_variable_that_was_always_set_has_effects_but_no_causes(algorithm, seed):
    options = {"algorithm": algorithm, "score": "bdeu", "generations": 5, "workers": 1}
    arcs = distbn.learn(chain("abc", share_set=1), seed=seed, **options).network.arcs
    assert [arc for arc in arcs if "b" in arc] == [("b", "c")]


@pytest.mark.parametrize("seed", range(40))
def test_the_class_is_that_of_the_dags_which_no_experiment_tells_apart(seed):
    """Hauser and Bühlmann's theorem 10: each experiment must leave them the same skeleton."""
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, list("abcde"), density=0.7)
    targets = [rng.choice(dag.nodes, rng.integers(1, 4), replace=False) for _ in range(seed % 3)]

    def signature(arcs):
        left = [{frozenset(arc) for arc in arcs if arc[1] not in each} for each in targets]
        return v_structures(arcs), left

    arcs, orders = set(dag.arcs), permutations(dag.nodes)
    others = ({tuple(sorted(arc, key=order.index)) for arc in arcs} for order in orders)
    reversed_ = {a for other in others if signature(other) == signature(arcs) for a in arcs - other}
    assert reversible_arcs(dag, arcs_across(dag, targets)) == reversed_


@pytest.mark.parametrize(
    ("arcs", "targets", "knowledge", "directions"),
    [
        ("ab bc", [], {}, ["cannot be told"] * 2),
        ("ab bc", ["a"], {}, ["from the experiments"] * 2),
        ("ab bc", ["c"], {}, ["cannot be told", "from the experiments"]),
        ("ab cd", ["ab"], {}, ["cannot be told"] * 2),
        ("ac bc", ["a"], {}, ["from the experiments", "in this network's class"]),
        ("ab bc", ["c"], {"tiers": [["a"], ["b"]]}, ["from the knowledge", "from the experiments"]),
        ("ab bc", [], {"beliefs": [("a", "b", 0.9)]}, ["from the beliefs"] * 2),
        ("ab bc", [], {"beliefs": [("b", "a", 0.1)]}, ["from the beliefs"] * 2),
        ("ab", [], {"beliefs": [("a", "b", 0.4), ("b", "a", 0.4)]}, ["cannot be told"]),
        ("ab", [], {"beliefs": [("a", "b", 0.05)], "sparsity": 0.9}, ["cannot be told"]),
        (
            "ac bc",
            [],
            {"beliefs": [("a", "c", 0.9)]},
            ["from the beliefs", "in this network's class"],
        ),
    ],
)
def test_what_settles_a_direction(arcs, targets, knowledge, directions):
    dag, targets = Dag("abcd", map(tuple, arcs.split())), list(map(list, targets))
    record = {"command": "learn", "settings": {"knowledge": knowledge}}
    known = Arcs(dag, record | {"data": {"interventions": targets}}, None)
    assert list(map(known.direction, dag.arcs)) == directions
    undirected = {arc for arc in dag.arcs if known.direction(arc) == "cannot be told"}
    assert reversible_arcs(dag, known.fixed) == undirected  # as pictures draw them
    pdag = to_pgmpy_graph(dag, {name: name for name in "abcd"}, Knowledge(**knowledge), targets)
    assert set(pdag.directed_edges) == set(dag.arcs) - undirected


def test_a_member_votes_for_the_directions_that_experiments_settle():
    table = chain("abc").table
    for data, compelled in ((table, [(0, 1), (1, 2)]), (replace(table, intervened=None), [])):
        rules = FusionRules(Problem(data, find_score("bic"), 0), max_parents=2)
        assert rules.classify([(0, 1), (1, 2)])[0] == compelled
