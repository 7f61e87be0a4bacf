"""Estimating a graph's probability tables from data."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import BLANK, Table, table_shape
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
    for family in families.values():  # every size is checked before any table is allocated
        table_shape([table.variables[each] for each in family])
    return {name: count_family(table, family, weights) for name, family in families.items()}


def count_family(
    table: Table, family: Sequence[int], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The columns' places, with the child last. Rows with a blank among them are left out."""
    shape, codes = (
        table_shape([table.variables[each] for each in family]),
        table.codes[list(family)],
    )
    if table.intervened is not None:
        weights = weights * ~table.intervened[family[-1]]
    if table.has_blanks:
        weights = weights * (codes != BLANK).all(axis=0)
    cell_of_row = np.ravel_multi_index(list(codes), shape, mode="clip")
    return np.bincount(cell_of_row, weights, math.prod(shape)).reshape(shape).astype(float)


def estimate(counts: NDArray[np.float64], pseudo_count: float | None = None) -> Probabilities:
    counts = counts + (pseudo_count or PRIOR_ROWS / counts.size)
    return counts / counts.sum(axis=-1, keepdims=True)
