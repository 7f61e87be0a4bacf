"""Estimating a graph's probability tables from data."""

import math

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table, table_shape
from distbn.graph.dag import Dag
from distbn.model.model import Model, Probabilities
from distbn.model.network import Network

PRIOR_ROWS = 1.0
"""Imaginary rows spread evenly over each table (BDeu's prior), so that no probability is zero."""
CLASSIFIER_PSEUDO_COUNT = 0.5
"""Added to every cell of a classifier's tables."""


def fit(table: Table, dag: Dag, pseudo_count: float | None = None) -> Network:
    """The network of `dag`, whose nodes are columns of `table`, with posterior mean tables.

    A `pseudo_count` is added to every cell, in place of its share of PRIOR_ROWS.
    """
    by_name = dict(zip(table.names, table.variables, strict=True))
    counted = count_families(table, dag).items()
    tables = {name: estimate(counts, pseudo_count) for name, counts in counted}
    return Network(Model({name: by_name[name] for name in dag.nodes}, dag, tables))


def count_families(table: Table, dag: Dag) -> dict[str, NDArray[np.float64]]:
    """A row does not count for the family of a variable that an experiment set in it."""
    column, weights = {name: place for place, name in enumerate(table.names)}, table.weights
    families = {name: [column[each] for each in (*dag.parents[name], name)] for name in dag.nodes}
    # Every size is checked before any table is allocated.
    shapes = [table_shape([table.variables[v] for v in each]) for each in families.values()]

    def count(family: list[int], shape: tuple[int, ...]) -> NDArray[np.float64]:
        counted = weights if table.intervened is None else weights * ~table.intervened[family[-1]]
        cell_of_row = np.ravel_multi_index(list(table.codes[family]), shape)
        return np.bincount(cell_of_row, counted, math.prod(shape)).reshape(shape).astype(float)

    return dict(zip(families, map(count, families.values(), shapes), strict=True))


def estimate(counts: NDArray[np.float64], pseudo_count: float | None = None) -> Probabilities:
    counts = counts + (pseudo_count or PRIOR_ROWS / counts.size)
    return counts / counts.sum(axis=-1, keepdims=True)
