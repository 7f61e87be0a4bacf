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
    codes = dict(zip(table.names, table.codes, strict=True))
    families = {name: (*dag.parents[name], name) for name in dag.nodes}
    # Every size is checked before any table is allocated.
    shapes = {name: table_shape([by_name[each] for each in families[name]]) for name in dag.nodes}
    tables = {
        name: _estimate([codes[each] for each in family], shapes[name], pseudo_count)
        for name, family in families.items()
    }
    return Network(Model({name: by_name[name] for name in dag.nodes}, dag, tables))


def _estimate(
    codes: list[NDArray[np.uint8]], shape: tuple[int, ...], pseudo_count: float | None
) -> Probabilities:
    cells = math.prod(shape)
    prior = pseudo_count or PRIOR_ROWS / cells
    cell_of_row = np.ravel_multi_index(codes, shape)
    counts = np.bincount(cell_of_row, minlength=cells).reshape(shape) + prior
    return counts / counts.sum(axis=-1, keepdims=True)
