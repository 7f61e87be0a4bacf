"""Tables with measurements, and their scores in plain NumPy."""

import math
from dataclasses import replace

import numpy as np

from distbn.data.table import Table, Variable
from distbn.graph.dag import Dag
from distbn.registry import find_score
from distbn.scoring.regressions import RIDGE, centre_and_scale, fit_logistic


def table_from(columns, **design):
    """Floats are measurements, and integers are states."""
    variables, codes, numbers = [], [], {}
    for name, values in columns.items():
        if gaussian := values.dtype == float:
            numbers[name] = values
        states = () if gaussian else tuple(map(str, range(values.max() + 1)))
        variables.append(Variable(name, states, gaussian=gaussian))
        codes.append(np.zeros(len(values)) if gaussian else values)
    return Table(tuple(variables), np.array(codes, np.uint8), numbers=numbers, **design)


def random_columns(seed, kinds, rows=200, density=0.4):
    """With their true graph. `kinds` are numbers of states, and zero for a measurement."""
    rng, columns, arcs = np.random.default_rng(seed), {}, []
    for place, states in enumerate(kinds):
        name, parents = f"v{place:02}", [each for each in columns if rng.random() < density]
        effects = [rng.choice([-1, 1]) * rng.uniform(0.6, 1) * columns[each] for each in parents]
        value = sum(effects) + rng.standard_normal(rows)
        value /= value.std()
        cuts = np.quantile(value, np.arange(1, states) / max(states, 1))
        columns[name] = np.searchsorted(cuts, value) if states else value
        arcs += [(parent, name) for parent in parents]
    return columns, Dag(columns, arcs)


def spec_of(name, penalty=1):
    return replace(find_score(name), penalty=penalty)


def plain_bic(table, child, parents, least_freedom=1):
    weights = table.weights * (1 if table.intervened is None else ~table.intervened[child])
    arity, numbers = table.arity, [table.numbers.get(name) for name in table.names]
    discrete = [each for each in parents if arity[each]]
    measured = np.reshape(
        [numbers[each] for each in parents if not arity[each]], (-1, table.rows)
    ).T
    groups = np.zeros(table.rows, int)
    for each in discrete:
        groups = groups * arity[each] + table.codes[each]
    configurations, slopes = math.prod(arity[discrete]), measured.shape[1]
    if arity[child]:
        given = measured, groups, configurations, weights
        likelihood = _discrete_likelihood(table.codes[child], arity[child], *given)
        parameters = (configurations + slopes) * (arity[child] - 1)
    else:
        likelihood = _linear_likelihood(numbers[child], measured, groups, weights, least_freedom)
        likelihood = likelihood if likelihood is not None else _marginal(numbers[child], table)
        parameters = configurations * (slopes + 2)
    return likelihood - parameters * math.log(table.size) / 2


def _linear_likelihood(values, measured, groups, weights, least_freedom):
    """None if there are too few rows for any regression."""

    def likelihood(rows):
        design = np.column_stack([groups[rows, None] == np.unique(groups[rows]), measured[rows]])
        roots, size = np.sqrt(weights[rows]), weights[rows].sum()
        if (freedom := size - design.shape[1]) < least_freedom:
            return None
        slopes = np.linalg.lstsq(roots[:, None] * design, roots * values[rows])[0]
        squares = weights[rows] @ (values[rows] - design @ slopes) ** 2
        return -(size * math.log(2 * math.pi * squares / freedom) + freedom) / 2

    if (pooled := likelihood(weights > 0)) is None:
        return None
    return sum(
        likelihood((groups == group) & (weights > 0))
        if size - measured.shape[1] - 1 >= least_freedom
        else pooled * size / weights.sum()
        for group, size in enumerate(np.bincount(groups, weights))
    )


def _marginal(values, table):
    return -table.size * (math.log(2 * math.pi * values.var()) + 1) / 2


def _discrete_likelihood(codes, states, measured, groups, configurations, weights):
    if not measured.shape[1]:
        counts = np.zeros((configurations, states))
        np.add.at(counts, (groups, codes), weights)
        rows = weights > 0
        shares = counts[groups[rows], codes[rows]] / counts.sum(axis=1)[groups[rows]]
        return weights[rows] @ np.log(shares)
    fitted = fit_logistic(codes, states, measured, groups, configurations, weights)
    centres, scales = np.array([centre_and_scale(each, weights) for each in measured.T]).T
    squares = ((fitted.intercepts + fitted.slopes @ centres) ** 2).sum()
    squares += ((fitted.slopes * scales) ** 2).sum()
    logs = fitted.log_probabilities(measured, groups)[np.arange(len(codes)), codes]
    return weights @ logs - RIDGE / 2 * squares
