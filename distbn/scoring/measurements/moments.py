"""The covariances of a table's measurements: all that a Gaussian score reads of its rows."""

from collections.abc import Iterator
from itertools import compress
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.errors import InputError, listing
from distbn.jit import Flags, FloatMatrix, Floats, Ints, kernel
from distbn.scoring.fixed_point import IMPOSSIBLE, in_nats
from distbn.scoring.regressions import COLLINEAR, LEAST_VARIANCE, centre_and_scale

Matrices = Annotated[NDArray[np.float64], types.float64[:, :, ::1]]

BLOCK_ROWS = 4096
MAX_COVARIANCES = 200_000_000
"""The square of the variables, times the distinct sets of rows in which one of them was set."""
MOST_NATS_PER_CELL = 12
"""That a standardised value adds to a score or takes from it."""


class Moments(NamedTuple):
    """Of standardised columns. A discrete variable has a place, and is correlated with nothing.

    A sample is the rows that count for some variables: those in which no experiment set them.
    """

    centres: Floats
    scales: Floats
    sample_of: Ints
    weights: FloatMatrix  # [sample, row]
    means: FloatMatrix  # [sample, variable]
    covariances: Matrices

    @property
    def sizes(self) -> Floats:
        return self.weights.sum(axis=1)


def measure(table: Table) -> Moments:
    centres, scales = _standards(table)
    sample_of, weights = _samples(table)
    nodes, discrete = len(centres), np.flatnonzero(table.arity)
    means, covariances = np.zeros((len(weights), nodes)), np.zeros((len(weights), nodes, nodes))
    for sample, counted in enumerate(weights):
        sums = np.zeros((nodes + 1, nodes + 1))
        for block in _blocks(table, centres, scales, counted):
            _add_products(block, sums)
        means[sample], covariances[sample] = _centred(np.tril(sums) + np.tril(sums, -1).T)
        covariances[sample, discrete, discrete] = 1
    return Moments(centres, scales, sample_of, weights, means, covariances)


def invertible(covariances: FloatMatrix) -> FloatMatrix:
    """If some columns are collinear, as if all had been measured with a tiny error."""
    identity = np.eye(len(covariances))
    try:
        np.linalg.cholesky(covariances - COLLINEAR * identity)
    except np.linalg.LinAlgError:
        return covariances + LEAST_VARIANCE * identity
    return covariances


def collinear(covariances: FloatMatrix) -> Flags:
    """Which columns are linear functions of others. Constants are not among them."""
    found = covariances.diagonal() > COLLINEAR
    matrix = covariances[np.ix_(found, found)]
    if invertible(matrix) is matrix:
        return np.zeros_like(found)
    values, vectors = np.linalg.eigh(matrix)
    found[found.copy()] = (vectors[:, values < 2 * COLLINEAR] ** 2).sum(axis=1) > LEAST_VARIANCE
    return found


def collinear_names(table: Table) -> list[str]:
    blocks = _blocks(table, *_standards(table), table.weights)
    _, covariances = _centred(np.asarray(sum(block.T @ block for block in blocks)))
    return sorted(compress(table.names, collinear(covariances)))


def _standards(table: Table) -> tuple[Floats, Floats]:
    if faulty := sorted(name for name, x in table.numbers.items() if not np.isfinite(x).all()):
        raise InputError(f"A Gaussian score needs finite numbers. Check {listing(faulty)}.")
    weights = table.weights
    pairs = [
        centre_and_scale(table.numbers[name], weights) if name in table.numbers else (0.0, 1.0)
        for name in table.names
    ]
    centres, scales = np.array(pairs).T.copy()
    if table.size * (np.abs(np.log(scales)) + MOST_NATS_PER_CELL).sum() > in_nats(-IMPOSSIBLE) / 2:
        raise InputError(
            f"{table.size:,.0f} cases of {len(scales):,} variables would overflow a Gaussian "
            "score. Use fewer columns, or smaller counts."
        )
    return centres, scales


def _samples(table: Table) -> tuple[Ints, FloatMatrix]:
    nodes = len(table.variables)
    if table.intervened is None:
        return np.zeros(nodes, np.int64), table.weights[None]
    numbered: dict[bytes, int] = {}
    sample_of = np.array(
        [numbered.setdefault(x.tobytes(), len(numbered)) for x in table.intervened]
    )
    if len(numbered) * nodes**2 > MAX_COVARIANCES:
        raise InputError(
            f"{len(numbered):,} differently set variables among {nodes:,} need more than "
            f"{MAX_COVARIANCES:,} covariances. Use fewer columns, or --numeric bin."
        )
    return sample_of, table.weights * ~table.intervened[np.unique(sample_of, True)[1]]


def _blocks(
    table: Table, centres: Floats, scales: Floats, weights: Floats
) -> Iterator[FloatMatrix]:
    """Standardised rows and a last column of ones, times the roots of their weights."""
    columns = [table.numbers.get(name) for name in table.names]
    for start in range(0, table.rows, BLOCK_ROWS):
        roots = np.sqrt(weights[rows := slice(start, start + BLOCK_ROWS)])
        block = np.zeros((len(columns) + 1, len(roots) + -len(roots) % 4))
        block[-1, : len(roots)] = roots
        for place, values in enumerate(columns):
            if values is not None:
                block[place, : len(roots)] = (values[rows] - centres[place]) / scales[place] * roots
        yield block.T.copy()


def _centred(sums: FloatMatrix) -> tuple[Floats, FloatMatrix]:
    shares = sums / (sums[-1, -1] or 1)
    means = shares[-1, :-1]
    return means, shares[:-1, :-1] - np.outer(means, means)


@kernel
def _add_products(block: FloatMatrix, sums: FloatMatrix) -> None:
    """The lower half of `block.T @ block`. BLAS would round by a column's place and the machine."""
    for row in range(0, len(block), 4):
        a, b, c, d = block[row], block[row + 1], block[row + 2], block[row + 3]
        for i in range(len(sums)):
            target, ai, bi, ci, di = sums[i], a[i], b[i], c[i], d[i]
            for j in range(i + 1):
                target[j] += (ai * a[j] + bi * b[j]) + (ci * c[j] + di * d[j])
