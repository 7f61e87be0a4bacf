"""The three-allele genome of ESL-GA: at each locus (u, v), no arc, u -> v, or v -> u.

The genome is read in place in the adjacency matrix. So is the position weight matrix: an arc's
entry is the weight of its allele, and what the two directions leave is the weight of no arc.
"""

import math

import numpy as np

from distbn.jit import FlagMatrix, FloatMatrix, Floats, IntMatrix, Ints, inline_kernel, kernel
from distbn.search.matrices.graphs import Matrices
from distbn.search.matrices.variation import cross_pairs, cross_parent_sets
from distbn.search.rng import Rng, below, uniform

ABSENT, FORWARD, BACKWARD = range(3)


@inline_kernel
def allele_at(arcs: FlagMatrix, u: int, v: int) -> int:
    return FORWARD * arcs[v, u] + BACKWARD * arcs[u, v]


@inline_kernel
def set_allele(arcs: FlagMatrix, u: int, v: int, allele: int) -> None:
    arcs[v, u], arcs[u, v] = allele == FORWARD, allele == BACKWARD


@kernel
def draw_alleles(matrices: Matrices, loci: IntMatrix, rng: Rng) -> None:
    for member in range(len(matrices)):
        arcs = matrices[member]
        for locus in range(len(loci)):
            set_allele(arcs, loci[locus, 0], loci[locus, 1], below(rng, 3))


@kernel
def select(fitness: Floats, chosen: Ints, rng: Rng) -> None:
    """Roulette, with replacement. The best fitness must be near 1."""
    for place in range(len(chosen)):
        member = below(rng, len(fitness))
        while uniform(rng) >= fitness[member]:
            member = below(rng, len(fitness))
        chosen[place] = member


@kernel
def cross_with_others(children: Matrices, parents: Matrices, whole_sets: bool, rng: Rng) -> None:
    """Each child starts as a copy of its parent, and is crossed with a random other."""
    size = len(parents)
    for member in range(size):
        mate = parents[(member + 1 + below(rng, size - 1)) % size]
        if whole_sets:
            cross_parent_sets(children[member], mate, rng)
        else:
            cross_pairs(children[member], mate, rng)


@inline_kernel
def mutation_rate(fitness: float, weight: float, floor: float) -> float:
    """High in an unfit individual, at a locus where the elite has another allele."""
    return (floor + (1 - floor) * (1 - fitness)) * (floor + (1 - floor) * (1 - weight))


@kernel
def mutate_by_site(
    matrices: Matrices,
    loci: IntMatrix,
    fitness: Floats,
    weights: FloatMatrix,
    floor: float,
    rng: Rng,
) -> None:
    for member in range(len(matrices)):
        arcs = matrices[member]
        for locus in range(len(loci)):
            u, v = loci[locus, 0], loci[locus, 1]
            allele, forward, backward = allele_at(arcs, u, v), weights[v, u], weights[u, v]
            weight = forward if allele == FORWARD else backward
            weight = 1 - forward - backward if allele == ABSENT else weight
            if uniform(rng) < mutation_rate(fitness[member], weight, floor):
                set_allele(arcs, u, v, (allele + 1 + below(rng, 2)) % 3)


@kernel
def mutate_uniformly(matrices: Matrices, loci: IntMatrix, rng: Rng) -> None:
    """One locus of each individual, on average. A two-cycle counts as no arc."""
    for member in range(len(matrices)):
        arcs = matrices[member]
        for locus in range(len(loci)):
            if uniform(rng) * len(loci) < 1:
                u, v = loci[locus, 0], loci[locus, 1]
                set_allele(arcs, u, v, (allele_at(arcs, u, v) + 1 + below(rng, 2)) % 3)


@kernel
def weigh_alleles(elite: Matrices, fitness: Floats, weights: FloatMatrix) -> None:
    """Each arc's share of the elite's fitness."""
    total = 0.0
    for member in range(len(elite)):
        total += fitness[member]
    for child in range(len(weights)):
        row = weights[child]
        for parent in range(len(row)):
            row[parent] = 0
        for member in range(len(elite)):
            for parent in range(len(row)):
                row[parent] += elite[member, child, parent] * fitness[member]
        for parent in range(len(row)):
            row[parent] /= total


def normalised(totals: Floats) -> Floats:
    """Fitness: from 0 for the worst score to almost 1 for the best."""
    return (totals - totals.min()) / (totals.max() - totals.min() + 1e-7)


def diversity(elite: Matrices, best: FlagMatrix, loci: IntMatrix) -> tuple[float, float]:
    """The entropy of the elite's distances from the best, and the method's upper bound on it."""
    u, v = loci.T
    differs = elite != best
    distances = (differs[:, u, v] | differs[:, v, u]).sum(axis=1)
    shares = np.unique(distances, return_counts=True)[1] / len(elite)
    entropy = float(-(shares * np.log2(shares)).sum())
    return entropy, (len(loci) + 1) * math.log2(len(elite)) / len(elite)
