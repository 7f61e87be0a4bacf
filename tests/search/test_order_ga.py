"""The default algorithm against the exact optimum."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.registry import find_score
from distbn.scoring.graphs import score_dag
from tests.exact import optimum
from tests.search.support import SCORES, as_read, is_acyclic, random_knowledge
from tests.support import as_frame, random_table


def assert_optimal(frame, score, seeds, knowledge=None, max_parents=None):
    best = optimum(read_table(frame).table, score, knowledge, max_parents)
    options = {"score": score, "knowledge": knowledge, "max_parents": max_parents}
    for seed in seeds:
        assert distbn.learn(frame, seed=seed, **options).score == approx(best, abs=1e-4), seed


@pytest.mark.parametrize(("seed", "score"), list(enumerate(SCORES)))
def test_twelve_variables(seed, score):
    assert_optimal(as_frame(random_table(seed, 12, rows=500, parents=4)), score, range(2))


@pytest.mark.parametrize(("seed", "score"), list(enumerate(SCORES, start=10)))
@pytest.mark.parametrize(("informed", "max_parents"), [(True, None), (False, 1), (True, 2)])
def test_with_knowledge_or_a_parent_limit(seed, score, informed, max_parents):
    table = random_table(seed, 10, rows=400, parents=4)
    knowledge = dict(random_knowledge(seed, table.names)) if informed else None
    assert_optimal(as_frame(table), score, [seed], knowledge, max_parents)


def test_parity_that_no_smaller_family_hints_at():
    free = np.array(list(product([0, 1], repeat=8)) * 4)
    parities = [free[:, some].sum(axis=1) % 2 for some in ([0, 1], [1, 2, 3], [3, 4, 5, 6, 7])]
    assert_optimal(pd.DataFrame(np.column_stack([free, *parities])).add_prefix("v"), "bic", [0, 1])


def test_a_pair_of_hidden_parents_among_thirty_variables():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(500, 30))).add_prefix("v")
    frame["v29"] = frame.v3 ^ frame.v17
    network = distbn.learn(frame).network
    trio = {"v3", "v17", "v29"}
    assert any(trio - {child} <= set(network.parents(child)) for child in trio)


@pytest.mark.parametrize("score", SCORES)
def test_the_dynamic_programme_agrees_with_trying_every_graph(score):
    table = as_read(random_table(2, 4, rows=100))
    a, b, c, d = names = table.names
    scores = {}
    for choice in product(*([[], [(u, v)], [(v, u)]] for u, v in combinations(range(4), 2))):
        arcs = [arc for chosen in choice for arc in chosen]
        if is_acyclic([{u for u, v in arcs if v == node} for node in range(4)]):
            dag = Dag(names, [(names[u], names[v]) for u, v in arcs])
            scores[dag] = score_dag(table, dag, find_score(score))
    assert len(scores) == 543
    assert optimum(table, score) == approx(max(scores.values()))

    knowledge = Knowledge(required=[(a, b)], forbidden=[(c, a)], tiers=[[d], [c]])
    obedient = [dag for dag in scores if (a, b) in dag.arcs and not knowledge.violations(dag)]
    assert optimum(table, score, knowledge) == approx(max(map(scores.get, obedient)))
    forests = [dag for dag in scores if max(map(len, dag.parents.values())) <= 1]
    assert optimum(table, score, max_parents=1) == approx(max(map(scores.get, forests)))
