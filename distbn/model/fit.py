"""Estimating a graph's probability tables from data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import BLANK, Table, Variable, table_shape
from distbn.graph.dag import Dag
from distbn.model.model import Model
from distbn.model.network import Network
from distbn.model.prior import DEFAULT_PRIOR, Prior


def fit(table: Table, dag: Dag, prior: Prior = DEFAULT_PRIOR) -> Network:
    """The network of `dag`, whose nodes are columns of `table`, with posterior mean tables."""
    return Network(from_counts(table.variables, dag, count_families(table, dag), prior))


def from_counts(
    variables: Iterable[Variable], dag: Dag, counts: Mapping[str, NDArray[np.float64]], prior: Prior
) -> Model:
    by_name = {variable.name: variable for variable in variables}
    tables = {name: prior.estimate(each) for name, each in counts.items()}
    rows = {name: line_totals(each) for name, each in counts.items()}
    return Model({name: by_name[name] for name in dag.nodes}, dag, tables, rows, prior)


def with_observed_rows(model: Model, table: Table, prior: Prior) -> Model:
    """For tables that EM fitted. A row is behind a line only if its whole family was observed."""
    rows = {name: line_totals(each) for name, each in count_families(table, model.dag).items()}
    return replace(model, rows=rows, prior=prior)


def line_totals(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sums of weights are rounded, to keep files small."""
    return np.asarray(counts.sum(axis=-1).round(4))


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
