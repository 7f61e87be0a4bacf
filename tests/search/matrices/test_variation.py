"""Crossover and mutation, against the rates that the papers give."""

import networkx as nx
import numpy as np
import pytest
from pytest import approx

from distbn.search.matrices import alleles, variation
from tests.search.matrices.support import arcs_of, matrix, rng_of

LOCI = np.array([[0, 1], [0, 2], [1, 2]])


def outcomes(operator, arcs, *arguments, trials=3000):
    rng, results = rng_of(0), np.tile(arcs, (trials, 1, 1))
    for result in results:
        operator(result, *arguments, rng)
    return results


def test_sparse_dags_have_an_arc_a_node_and_no_favoured_direction():
    matrices = np.zeros((500, 12, 12), bool)
    variation.draw_sparse_dags(matrices, 1.0, rng_of(0))
    assert matrices.sum() / 500 == approx(12, abs=0.5)
    assert np.triu(matrices).sum() / matrices.sum() == approx(0.5, abs=0.03)
    for arcs in matrices[:50]:
        assert nx.is_directed_acyclic_graph(nx.from_numpy_array(arcs, create_using=nx.DiGraph))


def test_bit_crossover_keeps_shared_arcs_and_own_bits_at_the_given_rate():
    ours, mate = matrix(3, (0, 1), (1, 2)), matrix(3, (0, 1), (0, 2))
    shares = outcomes(variation.cross_bits, ours, mate, 0.8).mean(axis=0)
    assert shares == approx(0.8 * ours + 0.2 * mate, abs=0.03)
    assert shares[1, 0] == 1


def test_uniform_crossover_takes_whole_alleles():
    children = outcomes(variation.cross_pairs, matrix(3, (0, 1), (1, 2)), matrix(3, (1, 0)))
    assert (children[:, 0, 1] != children[:, 1, 0]).all()
    assert children[:, 0, 1].mean() == approx(0.5, abs=0.03)
    assert (children[:, 0, 1] & children[:, 2, 1]).mean() == approx(0.25, abs=0.03)


def test_parent_set_crossover_takes_whole_parent_sets():
    ours, mate = matrix(4, (0, 3), (1, 3)), matrix(4, (2, 3))
    rows = outcomes(variation.cross_parent_sets, ours, mate)[:, 3]
    own = (rows == ours[3]).all(axis=1)
    assert (own | (rows == mate[3]).all(axis=1)).all()
    assert own.mean() == approx(0.5, abs=0.03)


def test_one_bit_off_the_diagonal_flips_on_average():
    shares = outcomes(variation.flip_bits, matrix(4)).mean(axis=0)
    assert shares == approx((1 - np.eye(4)) / 12, abs=0.02)
    assert shares.trace() == 0


def test_an_edit_adds_deletes_or_reverses_one_arc():
    edited = [arcs_of(each) for each in outcomes(variation.edit_one_arc, matrix(3, (0, 1)))]
    added = sum(len(arcs) == 2 and (0, 1) in arcs and (1, 0) not in arcs for arcs in edited)
    counts = [added, edited.count(set()), edited.count({(1, 0)})]
    assert sum(counts) == 3000
    assert counts == approx([1000] * 3, rel=0.1)


def test_first_alleles_are_uniform_and_only_at_the_loci():
    matrices = np.zeros((3000, 3, 3), bool)
    alleles.draw_alleles(matrices, LOCI[:1], rng_of(0))
    assert matrices.mean(axis=0) == approx(matrix(3, (0, 1), (1, 0)) / 3, abs=0.03)
    assert not (matrices[:, 0, 1] & matrices[:, 1, 0]).any()


def test_fitness_is_the_score_scaled_between_worst_and_best():
    assert alleles.normalised(np.array([-30.0, -10, -25])) == approx([0, 1, 0.25])
    assert alleles.normalised(np.array([-5.0, -5])).tolist() == [0, 0]


def test_selection_is_proportional_to_fitness():
    chosen = np.zeros(6000, np.int64)
    alleles.select(np.array([0, 1, 0.25, 0.75]), chosen, rng_of(0))
    assert np.bincount(chosen) / 6000 == approx([0, 0.5, 0.125, 0.375], abs=0.02)


def test_no_parent_is_crossed_with_itself():
    parents, mixed = np.array([matrix(9), np.tril(np.ones((9, 9), bool), -1)]), rng_of(0)
    for _ in range(20):
        children = parents.copy()
        alleles.cross_with_others(children, parents, False, mixed)
        assert all(0 < child.sum() < 36 for child in children)


def test_weights_are_shares_of_the_elites_fitness():
    elite = np.array([matrix(3, (0, 1)), matrix(3, (0, 1), (1, 2)), matrix(3, (1, 0))])
    weights = np.full((3, 3), 1 / 3)
    alleles.weigh_alleles(elite, np.array([1, 0.6, 0.4]), weights)
    assert weights == approx(np.array([[0, 0.2, 0], [0.8, 0, 0], [0, 0.3, 0]]))


@pytest.mark.parametrize("fitness", [0, 0.4, 1])
def test_site_specific_mutation_follows_the_formula(fitness):
    arcs = matrix(3, (0, 1), (2, 0))
    weights = np.array([[0, 0.1, 0.25], [0.9, 0, 0.2], [0.5, 0.3, 0]])
    mutants = np.tile(arcs, (8000, 1, 1))
    alleles.mutate_by_site(mutants, LOCI, np.full(8000, float(fitness)), weights, 0.01, rng_of(0))
    for (u, v), weight in zip(LOCI, [0.9, 0.25, 0.5], strict=True):
        rate = (0.01 + 0.99 * (1 - fitness)) * (0.01 + 0.99 * (1 - weight))
        expected = np.full(3, rate / 2)
        expected[alleles.allele_at(arcs, u, v)] = 1 - rate
        seen = np.bincount(mutants[:, v, u] + 2 * mutants[:, u, v], minlength=3) / 8000
        assert seen == approx(expected, abs=0.015)
        assert alleles.mutation_rate(fitness, weight, 0.01) == approx(rate)


def test_standard_mutation_changes_one_locus_on_average():
    mutants = np.zeros((3000, 3, 3), bool)
    alleles.mutate_uniformly(mutants, LOCI, rng_of(0))
    assert mutants.mean(axis=0) == approx((1 - np.eye(3)) / 6, abs=0.025)


def test_diversity_is_the_entropy_of_allele_distances_from_the_best():
    best = matrix(3, (0, 1))
    elite = np.array([best, matrix(3, (1, 0)), matrix(3), matrix(3, (1, 0), (1, 2))])
    # The distances are 0, 1, 1 and 2: a reversal changes one allele.
    assert alleles.diversity(elite, best, LOCI) == approx((1.5, (3 + 1) * 2 / 4))
