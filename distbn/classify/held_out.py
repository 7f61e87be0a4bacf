"""The rows that a fold holds out, and a network's predictions for them."""

from collections.abc import Collection
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.dag import Dag
from distbn.model.inference import class_probabilities
from distbn.model.model import Model, Probabilities


def cases_of(table: Table, counts: NDArray[np.int64]) -> Table:
    """So many cases of each row. A table without counts gets none."""
    return table.take(np.flatnonzero(counts)) if table.counts is None else table.with_counts(counts)


def predicted_classes(model: Model, table: Table, target: str) -> Probabilities:
    """At [row, state], the target's probability given the row's other values.

    A value that an experiment set is no evidence of its parents. An impossible row is NaN.
    """
    if table.intervened is None:
        return class_probabilities(model, table, target)
    probabilities = np.empty((table.rows, model.arity(target)))
    patterns, pattern_of_row = np.unique(table.intervened.T, axis=0, return_inverse=True)
    for place, pattern in enumerate(patterns):
        rows = np.flatnonzero(pattern_of_row == place)
        mutilated = _mutilated(model, set(compress(table.names, pattern)))
        probabilities[rows] = class_probabilities(mutilated, table.take(rows), target)
    return probabilities


def likeliest(probabilities: Probabilities) -> NDArray[np.intp]:
    """Rounded, so that a tie goes to the first class whatever the order of the arithmetic."""
    return probabilities.round(12).argmax(axis=-1)


def _mutilated(model: Model, intervened: Collection[str]) -> Model:
    """The network in which these variables have no parents, and uniform tables."""
    dag = Dag(model.dag.nodes, [arc for arc in model.dag.arcs if arc[1] not in intervened])
    uniform = {name: np.full(model.arity(name), 1 / model.arity(name)) for name in intervened}
    return Model(model.variables, dag, {**model.tables, **uniform})
