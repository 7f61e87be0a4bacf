"""Random graphs, crossover and mutation on matrices. Their results may need repair."""

import numpy as np

from distbn.jit import FlagMatrix, allocating_kernel, subkernel
from distbn.search.matrices.graphs import Matrices
from distbn.search.rng import Rng, below, shuffle, uniform


@allocating_kernel
def draw_sparse_dags(matrices: Matrices, arcs_per_node: float, rng: Rng) -> None:
    """Each takes every arc along its own random ordering with the same probability."""
    nodes = matrices.shape[1]
    probability, rank = 2 * arcs_per_node / (nodes - 1), np.arange(nodes)
    for member in range(len(matrices)):
        arcs = matrices[member]
        shuffle(rng, rank)
        for child in range(nodes):
            for parent in range(nodes):
                arcs[child, parent] = rank[parent] < rank[child] and uniform(rng) < probability


@subkernel
def cross_bits(arcs: FlagMatrix, mate: FlagMatrix, keep: float, rng: Rng) -> None:
    """Where the two differ, keep our own bit with probability `keep`."""
    for child in range(len(arcs)):
        for parent in range(len(arcs)):
            if arcs[child, parent] != mate[child, parent] and uniform(rng) >= keep:
                arcs[child, parent] = mate[child, parent]


@subkernel
def cross_pairs(arcs: FlagMatrix, mate: FlagMatrix, rng: Rng) -> None:
    """Uniform crossover of three-allele genomes: each pair of nodes is as in either graph."""
    for u in range(len(arcs)):
        for v in range(u):
            if (arcs[u, v] != mate[u, v]) | (arcs[v, u] != mate[v, u]) and uniform(rng) < 0.5:
                arcs[u, v], arcs[v, u] = mate[u, v], mate[v, u]


@subkernel
def cross_parent_sets(arcs: FlagMatrix, mate: FlagMatrix, rng: Rng) -> None:
    """Each node has all its parents from one graph or the other."""
    for child in range(len(arcs)):
        for parent in range(len(arcs) if uniform(rng) < 0.5 else 0):
            arcs[child, parent] = mate[child, parent]


@subkernel
def flip_bits(arcs: FlagMatrix, rng: Rng) -> None:
    """Flip one bit off the diagonal, on average."""
    probability = 1 / (len(arcs) * (len(arcs) - 1))
    for child in range(len(arcs)):
        for parent in range(len(arcs)):
            if uniform(rng) < probability and child != parent:
                arcs[child, parent] = not arcs[child, parent]


@subkernel
def edit_one_arc(arcs: FlagMatrix, rng: Rng) -> None:
    """Add, delete or reverse a random arc, each as likely."""
    nodes, present = len(arcs), 0
    for child in range(nodes):
        for parent in range(nodes):
            present += arcs[child, parent]
    add, delete, _reverse = 0, 1, 2
    edit = below(rng, 3) if present else add
    for _ in range(100 * nodes * nodes):
        child = below(rng, nodes)
        parent = (child + 1 + below(rng, nodes - 1)) % nodes
        if edit == add and not (arcs[child, parent] or arcs[parent, child]):
            arcs[child, parent] = True
            return
        if edit != add and arcs[child, parent]:
            arcs[child, parent], arcs[parent, child] = False, edit != delete
            return
