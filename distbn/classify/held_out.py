"""The rows that a fold holds out, and a network's predictions for them."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.dag import Dag
from distbn.jit import FloatMatrix
from distbn.model.fit import fit_regression
from distbn.model.inference import class_probabilities, predict_measurement
from distbn.model.model import Model, Probabilities

MEANS, DEVIATIONS, LEVELS = range(3)
"""The columns of a forecast. A level is the probability of a lower value than the actual."""


def cases_of(table: Table, counts: NDArray[np.int64]) -> Table:
    """So many cases of each row. A table without counts gets none."""
    return table.take(np.flatnonzero(counts)) if table.counts is None else table.with_counts(counts)


def predicted_classes(model: Model, table: Table, target: str) -> Probabilities:
    """At [row, state], the target's probability given the row's other values.

    A value that an experiment set is no evidence of its parents. An impossible row is NaN.
    """
    return _by_experiment(partial(class_probabilities, target=target), model, table)


def predicted_values(model: Model, table: Table, target: str) -> FloatMatrix:
    """The same for a measurement: at [row, MEANS], and so on."""

    def forecast(network: Model, rows: Table) -> FloatMatrix:
        found = predict_measurement(network, rows, target)
        return np.column_stack([found.means, found.deviations, found.levels])

    return _by_experiment(forecast, model, table)


def likeliest(probabilities: Probabilities) -> NDArray[np.intp]:
    """Rounded, so that a tie goes to the first class whatever the order of the arithmetic."""
    return probabilities.round(12).argmax(axis=-1)


def _by_experiment(
    answer: Callable[[Model, Table], FloatMatrix], model: Model, table: Table
) -> FloatMatrix:
    """Each row is answered by the network of its own experiment."""
    if table.intervened is None:
        return answer(model, table)
    patterns, pattern_of_row = np.unique(table.intervened.T, axis=0, return_inverse=True)
    parts = []
    for place, pattern in enumerate(patterns):
        rows = table.take(np.flatnonzero(pattern_of_row == place))
        parts.append(answer(_mutilated(model, set(compress(table.names, pattern)), table), rows))
    return np.concatenate(parts)[pattern_of_row.argsort(kind="stable").argsort()]


def _mutilated(model: Model, intervened: Set[str], table: Table) -> Model:
    """The network in which these have no parents. States are uniform, and numbers as in `table`."""
    dag = Dag(model.dag.nodes, [arc for arc in model.dag.arcs if arc[1] not in intervened])
    regressions = {name: each for name, each in model.regressions.items() if name not in intervened}
    tables = dict(model.tables)
    for name in intervened:
        if name in table.numbers:
            regressions[name] = fit_regression(replace(table, intervened=None), [name])
        else:
            tables[name] = np.full(model.arity(name), 1 / model.arity(name))
    return Model(model.variables, dag, tables, regressions=regressions)
