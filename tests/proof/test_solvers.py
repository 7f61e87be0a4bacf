"""The listing, dynamic programming and the integer program, against enumeration."""

from itertools import combinations

import numpy as np
import pytest
from highspy import Highs

from distbn.proof.branch_and_cut import BranchAndCut
from distbn.proof.cuts import Cuts, violated_cuts
from distbn.proof.relaxation import lagrangian_bound
from distbn.proof.rounding import round_to_network
from distbn.registry import ALGORITHMS, find_score
from distbn.run.population import search_alone
from distbn.scoring.fixed_point import IMPOSSIBLE, SAME_SCORE, UNIT
from distbn.search.exact import listing, size, subsets
from distbn.search.exact.families import join
from distbn.search.exact.listing import list_sets, weak_bound
from distbn.search.exact.subsets import best_choice
from distbn.search.problem import Problem
from tests.proof.support import (
    KINDS,
    as_scores,
    best_by_enumeration,
    every_family,
    random_families,
    varied_problem,
)
from tests.search.support import GO, is_acyclic, set_of
from tests.support import random_table, slow


def listed(problem):
    return join([list_sets(problem, node, GO) for node in range(problem.size)])


def unbeaten(scores):
    return [
        {a: score for a, score in own.items() if all(own[b] < score for b in own if b < a)}
        for own in scores
    ]


def total_of(families, chosen):
    assert families.children[chosen].tolist() == list(range(families.nodes))
    assert is_acyclic(list(map(set_of, families.parents[chosen])))
    return families.scores[chosen].sum()


def solved(families, optimum):
    """From nothing. The bound must hold after every step."""
    solver = BranchAndCut(families, IMPOSSIBLE, GO)
    while not solver.finished:
        solver.step()
        assert solver.score <= optimum <= solver.bound + SAME_SCORE
    assert total_of(families, solver.chosen) == solver.score
    return solver


@pytest.mark.parametrize(
    "seeds", [range(3 * len(KINDS)), slow(range(100, 700))], ids=["few", "many"]
)
def test_both_methods_agree_with_enumeration(seeds):
    for seed in seeds:
        problem = varied_problem(seed)
        scores, families = every_family(problem), listed(problem)
        assert as_scores(families) == unbeaten(scores), seed
        optimum = best_by_enumeration(scores)
        first = [list_sets(problem, node, GO) for node in range(seed % 3)]
        bound = weak_bound(problem, first)
        assert bound is None or bound >= optimum, seed
        found = search_alone(problem, ALGORITHMS["exact"], 60).dag
        assert problem.candidate(problem.graph_of(found)).total == optimum, seed
        solved(families, optimum)


@pytest.mark.parametrize("score", ["bic", "k2"])
def test_the_list_is_whole_when_sets_are_swept_and_taken_in_batches(score, monkeypatch):
    monkeypatch.setattr(listing, "SETS_PER_CALL", 5)
    problem = Problem(random_table(1, variables=9, rows=150), find_score(score), 0)
    assert as_scores(listed(problem)) == unbeaten(every_family(problem))


def test_the_bound_spares_most_sets_about_as_estimated():
    problem = Problem(random_table(1, variables=13, rows=200), find_score("bic"), 0)
    estimate, before = size._count_sets(problem, pruned=True).total(), problem.budget.spent
    listed(problem)
    assert problem.budget.spent - before == pytest.approx(estimate, rel=0.3)
    assert estimate < size.all_sets(problem) / 4


@pytest.mark.parametrize("low_bits", [1, 3, 12])
def test_blocks_of_any_size_give_the_optimum(low_bits, monkeypatch):
    monkeypatch.setattr(subsets, "LOW_BITS", low_bits)
    for seed in range(4):
        families = random_families(seed, nodes=6, sets=2 + 6 * seed)
        optimum = best_by_enumeration(as_scores(families))
        assert total_of(families, best_choice(families, GO)) == optimum


@pytest.mark.parametrize("scale", [SAME_SCORE, UNIT, UNIT * 10**7])
def test_branching_finds_the_optimum_whatever_the_size_of_the_scores(scale):
    families = random_families(2, nodes=13, scale=scale)
    solver = solved(families, total_of(families, best_choice(families, GO)))
    assert next(solver._numbers) > 2, "It never branched."


def test_a_wrong_answer_of_highs_proves_nothing_wrong(monkeypatch):
    rng, get_solution = np.random.default_rng(0), Highs.getSolution

    def disturbed(highs):
        solution = get_solution(highs)
        solution.row_dual = solution.row_dual + rng.normal(0, 2, len(solution.row_dual))
        solution.col_value = solution.col_value * rng.uniform(0, 2, len(solution.col_value))
        solution.dual_valid = rng.random() < 0.8
        return solution

    monkeypatch.setattr(Highs, "getSolution", disturbed)
    families = random_families(0, nodes=5, sets=8)
    solved(families, best_by_enumeration(as_scores(families)))


def counts(members, order, child, parents):
    return members[child] and members[list(set_of(parents))].sum() >= order


def test_any_multipliers_give_a_bound():
    rng, families = np.random.default_rng(0), random_families(0, nodes=5)
    clusters = [some for size in (3, 4, 5) for some in combinations(range(5), size)]
    cuts = Cuts(np.array([np.isin(range(5), some) for some in clusters]), rng.integers(1, 3, 16))
    multipliers, everything = rng.integers(0, 2 * UNIT, 16), np.arange(len(families.scores))
    pairs = list(zip(families.children, families.parents, strict=True))
    counted = np.array([[counts(*cut, *each) for each in pairs] for cut in zip(*cuts, strict=True)])
    assert (cuts.counting(families, everything) == counted).all()
    charged = families.scores - multipliers @ counted
    highest = np.array([charged[families.children == node].max() for node in range(5)])
    bound, losses = lagrangian_bound(families, everything >= 0, cuts, multipliers)
    assert bound == highest.sum() + multipliers @ cuts.limits
    assert bound >= best_by_enumeration(as_scores(families))
    assert (losses == highest[families.children] - charged).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_most_violated_cut_of_each_order_is_found(seed):
    support = random_families(seed, nodes=7, sets=3)
    weights = np.random.default_rng(seed).random(len(support.scores)) * (support.scores + UNIT)
    shares = weights / np.bincount(support.children, weights)[support.children]

    def violations(cuts):
        return cuts.counting(support, np.arange(len(shares))) @ shares - cuts.limits

    found, clusters = (
        violated_cuts(support, shares, GO),
        np.arange(128)[:, None] >> np.arange(7) & 1,
    )
    assert (violations(found) > 0).all()
    for order in (1, 2):
        members = clusters[clusters.sum(axis=1) > order] > 0
        most = max(violations(Cuts(members, np.full(len(members), order))).max(), 0)
        assert violations(found)[found.orders == order].max(initial=0) > most - 0.02


def test_rounding_fails_only_if_the_families_make_no_dag():
    rng, outcomes = np.random.default_rng(0), set()
    for seed in range(20):
        families = random_families(seed, nodes=4, sets=6)
        allowed = rng.random(len(families.scores)) < 0.5
        chosen = round_to_network(families, allowed, rng.integers(99, size=len(allowed)))
        outcomes.add(possible := best_by_enumeration(as_scores(families.only(allowed))) >= 0)
        assert (chosen is not None) == possible
        assert chosen is None or (allowed[chosen].all() and total_of(families, chosen) >= 0)
    assert outcomes == {True, False}
