"""Beliefs and sparsity, in the scorer and in every search."""

from dataclasses import replace
from itertools import combinations, product
from math import log

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import distbn
from distbn.data.read import read_table
from distbn.errors import InputError
from distbn.extend import Algorithm, Score
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import as_row
from distbn.registry import ALGORITHMS, find_score
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.scorer import fits, local_score, score_extensions, upper_bound
from distbn.search.problem import Problem
from tests.exact import family_scorer
from tests.scoring.support import table_of
from tests.support import as_frame, random_table

TABLE = random_table(1, variables=5, rows=40, states=(2, 3))
A, B, C, D, E = TABLE.names
BELIEFS = [(A, B, 1 - 1e-9), (C, B, 0.999), (D, B, 0.01), (B, D, 0.7), (E, A, 0.2)]
SUBSETS = [subset for size in range(5) for subset in combinations(range(5), size)]


class PerParent(Score):
    def local_score(self, child, parents):
        return -2.0 * len(parents)

    upper_bound = local_score


@pytest.fixture(params=product(["bic", "bdeu", PerParent], [0.01, 1 / 3, 0.95]))
def problem(request):
    score, sparsity = request.param
    return Problem(TABLE, find_score(score), 0, Knowledge(beliefs=BELIEFS, sparsity=sparsity))


def families():
    return [(node, subset) for node in range(5) for subset in SUBSETS if node not in subset]


def test_a_family_gains_the_log_prior_of_its_arcs(problem):
    plain, names = replace(problem, knowledge=Knowledge()).scorer, problem.table.names
    for node, parents in families():
        with_prior, without = (
            local_score(s, node, as_row(parents)) for s in (problem.scorer, plain)
        )
        dag = Dag(names, [(names[parent], names[node]) for parent in parents])
        assert (with_prior - without) / UNIT == approx(problem.knowledge.log_prior(dag), abs=1e-6)


def test_the_bound_holds_for_every_superset(problem):
    for node, parents in families():
        score = local_score(problem.scorer, node, as_row(parents))
        for subset in (each for each in SUBSETS if set(each) <= set(parents)):
            assert score <= upper_bound(problem.scorer, node, as_row(subset))


def test_an_extension_is_left_out_only_if_its_bound_is_not_above_the_floor(problem):
    scorer, swept = problem.scorer, np.zeros(5, np.int64)
    for node, parents in families():
        others = ~np.isin(range(5), [node, *parents])
        extended = {other: as_row([*parents, other]) for other in np.flatnonzero(others)}
        bounds = {other: upper_bound(scorer, node, row) for other, row in extended.items()}
        for floor in (IMPOSSIBLE, *(bound - 1 for bound in bounds.values())):
            score_extensions(scorer, node, as_row(parents), others, floor, swept)
            assert (swept[~others] == IMPOSSIBLE).all()
            for other, row in extended.items():
                if bounds[other] > floor or swept[other] != IMPOSSIBLE:
                    assert swept[other] == local_score(scorer, node, row)


def test_a_table_past_the_limit_stays_impossible():
    problem = Problem(table_of([101] * 3, 5), find_score("k2"), 0, Knowledge(sparsity=0.1))
    assert local_score(problem.scorer, 0, as_row([1, 2])) == IMPOSSIBLE
    assert [fits(problem.scorer, 0, as_row(each)) for each in ([1], [1, 2])] == [True, False]


def test_bnlearns_prior_cs():
    """What bnlearn 5.1 adds for the `sachs` network, less what it adds for no arcs."""
    beliefs = [("PKC", "PKA", 0.6), ("PKA", "PKC", 0.3), ("Raf", "Mek", 0.9), ("Akt", "Erk", 0.2)]
    arcs = distbn.load("sachs").arcs
    dag = Dag({name for arc in arcs for name in arc}, arcs)
    assert Knowledge(beliefs=beliefs).log_prior(dag) == approx(4.68213122713)


def test_what_a_belief_leaves_over_is_divided_as_in_a_pair_without_one():
    knowledge = Knowledge(beliefs=[(A, B, 0.43)], sparsity=0.9)  # 0.57 is divided 18 to 1
    arcs = (A, B), (B, A), (C, D)
    found = [knowledge.log_prior(Dag(TABLE.names, [arc])) for arc in arcs]
    assert found == approx([log(0.43 / 0.54), log(0.03 / 0.54), log(0.05 / 0.9)])


def coins():
    """c nearly copies d. Every other pair is exactly independent."""
    rows = [(a, b, c ^ (turn == 0), c) for a, b, c, turn in product(*[range(2)] * 3, range(10))]
    return pd.DataFrame(rows, columns=list("abcd")).astype(str)


class Guessing(Algorithm):
    generations = 1

    def step(self):
        for _ in range(500):
            self.evaluate(self.repair(self.rng.random(self.allowed.shape) < 0.2))


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "esl-ga+refine", Guessing])
@pytest.mark.parametrize("believed", [("a", "b"), ("b", "a")])
def test_every_algorithm_finds_a_believed_arc_that_the_data_would_not_keep(algorithm, believed):
    options = {"algorithm": algorithm, "score": "bic", "generations": 10, "workers": 1}
    knowledge = {"beliefs": [[*believed, 0.99], ["d", "c", 0.6]]}
    arcs = distbn.learn(coins(), knowledge=knowledge, **options).network.arcs
    assert believed in arcs
    assert ("d", "c") in arcs or algorithm == "k2"  # whose orderings are random


@pytest.mark.parametrize("algorithm", ["order-ga", "op-pso-de", "pc-pso", "esl-ga"])
def test_the_data_can_outweigh_a_belief(algorithm):
    knowledge = {"beliefs": [["a", "b", 0.6], ["c", "d", 0.01], ["d", "c", 0.01]]}
    options = {"algorithm": algorithm, "score": "bic", "generations": 30, "workers": 1}
    arcs = distbn.learn(coins(), knowledge=knowledge, **options).network.arcs
    assert list(map(sorted, arcs)) == [["c", "d"]]


def test_sparsity_drops_the_arcs_that_gain_less_than_it_costs():
    gain = np.diff(
        [family_scorer(read_table(coins()).table, "bic")(2, some) for some in ([], [3])]
    )[0]
    for margin, arcs in ((-1, 1), (1, 0)):
        sparsity = 1 / (1 + 2 * np.exp(-gain - margin))
        assert len(distbn.learn(coins(), knowledge={"sparsity": sparsity}).network.arcs) == arcs


def test_order_ga_finds_a_believed_arc_in_a_table_too_wide_to_enumerate():
    frame = pd.concat([as_frame(random_table(0, variables=30, rows=80)), coins()], axis=1)
    knowledge = {"beliefs": [["a", "b", 1 - 1e-6]]}
    assert ("a", "b") in distbn.learn(frame, knowledge=knowledge, workers=1).network.arcs


def test_an_ensemble_keeps_a_believed_arc_and_its_direction():
    for believed in (("a", "b"), ("b", "a")):
        knowledge = {"beliefs": [[*believed, 0.999]]}
        result = distbn.learn_ensemble(coins(), knowledge=knowledge, resamples=5, workers=1)
        assert believed in result.network.arcs


@pytest.mark.parametrize(
    ("before", "after", "part"),
    [
        ({}, {"beliefs": [["a", "b", 0.9]]}, "beliefs"),
        ({"beliefs": [["a", "b", 0.9]]}, {"tiers": []}, "beliefs"),
        ({"beliefs": [["a", "b", 0.9]]}, {"beliefs": [["a", "b", 0.8]]}, "beliefs"),
        ({}, {"sparsity": 0.9}, "sparsity"),
    ],
)
def test_a_resumed_run_keeps_its_beliefs(tmp_path, before, after, part):
    first = distbn.learn(coins(), algorithm="hc", knowledge=before, out=tmp_path)
    with pytest.raises(InputError, match=f"--knowledge differs in {part}\\."):
        distbn.learn(coins(), knowledge=after, out=tmp_path, resume=True)
    resumed = distbn.learn(coins(), out=tmp_path, resume=True)
    assert resumed.settings["knowledge"] == first.settings["knowledge"]
