"""The default algorithm against the exact optimum, on hidden parents, and when it stops."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import distbn
from distbn.data.read import read_table
from distbn.extend import Score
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
def test_up_to_twelve_variables(seed, score):
    variables = 12 if score == "bic" else 11  # each one doubles the oracle's time
    assert_optimal(as_frame(random_table(seed, variables, rows=500, parents=4)), score, range(2))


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


@pytest.mark.parametrize("variables", [30, 50, 80])
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_parity_of_three_among_many_variables(variables, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(2, size=(2000, variables))).add_prefix("v")
    frame["v29"] = frame.v3 ^ frame.v11 ^ frame.v17 ^ (rng.random(2000) < 0.05)
    network = distbn.learn(frame, seed=seed, workers=1).network
    four = {"v3", "v11", "v17", "v29"}
    assert any(four - {child} <= set(network.parents(child)) for child in four)


def test_the_search_waits_fewer_generations_for_a_gain_on_a_long_table():
    def generations(rows, **options):
        """On a noisy chain, whose best network is the same at any length, and is soon found."""
        flips = np.random.default_rng(0).random((rows, 6)) < 0.2
        frame = pd.DataFrame(flips.cumsum(axis=1) % 2).add_prefix("v")
        result = distbn.learn(frame, workers=1, islands=2, **options)
        assert len(result.network.arcs) == 5
        return result.history.generation.max()

    assert generations(2000) == generations(20_000) > generations(100_000)
    assert generations(2000, set={"patience": 7}) == generations(100_000, set={"patience": 7})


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


def with_parity(rows, variables):
    """v0 is the parity of v1, v2 and v3, with 5% noise."""
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=(rows, variables))
    bits[:, 0] = bits[:, 1:4].sum(axis=1) % 2 ^ (rng.random(rows) < 0.05)
    return pd.DataFrame(bits).add_prefix("v")


def assert_finds_the_parity(frame, seed=0, **knowledge):
    options = {"seed": seed, "workers": 1}
    told = knowledge | {"required": [(f"v{parent}", "v0") for parent in (1, 2, 3)]}
    known = distbn.learn(frame, knowledge=told, **options).score
    assert distbn.learn(frame, knowledge=knowledge, **options).score > known - 100


def test_a_run_without_gains_does_not_stop_before_it_has_looked_for_interactions():
    assert_finds_the_parity(with_parity(50_000, 12))


@pytest.mark.parametrize("seed", range(4))
def test_a_parity_is_found_where_only_one_of_its_variables_may_be_the_child(seed):
    frame = with_parity(2000, 30)
    assert_finds_the_parity(frame, seed, tiers=[list(frame.columns[1:]), ["v0"]])


def test_a_parity_is_found_behind_parents_that_are_stronger_alone():
    frame, rng = with_parity(2000, 26), np.random.default_rng(1)
    copies = frame.iloc[:, :4] ^ (rng.random((2000, 4)) < 0.02)
    assert_finds_the_parity(frame.join(copies.add_suffix(" copy")))


def test_a_seed_of_any_size_can_be_saved(tmp_path):
    frame, options = with_parity(100, 4), {"seed": 2**70, "generations": 2}
    saved = distbn.learn(frame, out=tmp_path, **options)
    assert saved.score == distbn.learn(frame, **options).score


@pytest.mark.parametrize(
    ("options", "islands"),
    [({}, 16), ({"topology": "none"}, 4), ({"migrants": 0}, 4), ({"algorithm": "order-ga,hc"}, 4)],
)
def test_there_are_more_islands_only_where_they_divide_the_work(options, islands):
    assert (
        distbn.learn(with_parity(100, 4), generations=1, **options).settings["islands"] == islands
    )


class PerParent(Score):
    """Unlike a built-in score, it allows a family of any size."""

    def local_score(self, child, parents):
        return -len(parents)


def test_a_variable_with_the_most_parents_allowed_gets_no_further_one():
    required = [*((f"v{parent}", "v15") for parent in range(15)), ("v15", "v16")]
    options = {"score": PerParent, "knowledge": {"required": required}, "generations": 2}
    assert set(distbn.learn(with_parity(40, 18), **options).network.arcs) == set(required)
