"""Arcs that a search of the filled table would miss, since their ends are seldom seen together.

Cells that were filled without an arc show no sign of it, and drown the rows that do. So arcs are
tried on the rows in which both ends were observed, and the good ones help to fill the next table.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distbn.data.family_counts import count_family
from distbn.data.table import Table
from distbn.em.families import Statistics, family_likelihood, fit_family, fit_local
from distbn.em.filling import Filled
from distbn.em.parameters import Estimate, likelihood_gain
from distbn.errors import InputError
from distbn.graph.dag import Arc, Dag
from distbn.jit import FloatMatrix, Floats
from distbn.model.local.linear import LinearRegression
from distbn.model.local.parents import columns_of
from distbn.model.model import Model
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.independence import GSquare
from distbn.scoring.regressions import centre_and_scale
from distbn.scoring.score import IndexedTable
from distbn.scoring.soundness import check_family, count_parameters
from distbn.search.problem import Problem

CANDIDATES = 3
"""For each child, the parents that are counted exactly."""
MOST_SEEN = 0.9
"""The share of rows with both ends from which the search sees an arc well enough."""


class Proposal(NamedTuple):
    gain: float  # in BIC
    arc: Arc
    family: Statistics  # the child's, with that parent


def with_proposed_arcs(current: Estimate, filled: Filled, problem: Problem) -> Estimate:
    """At most one more parent for each variable. `current` itself, if no arc is worth it."""
    proposed, families = current.dag, {**current.counts, **current.regressions}
    if current.regressions:
        proposals = _regressed_proposals(current.model, filled, problem)
    else:
        proposals = _counted_proposals(current.dag, filled, problem)
    for _, (parent, child), family in sorted(proposals, key=lambda each: -each.gain):
        if proposed.parents[child] == current.dag.parents[child]:
            try:
                proposed = Dag(proposed.nodes, [*proposed.arcs, (parent, child)])
            except InputError:  # a cycle
                continue
            families[child] = family
    if proposed is current.dag:
        return current
    counts = {name: each for name, each in families.items() if isinstance(each, np.ndarray)}
    regressions = {
        name: each for name, each in families.items() if not isinstance(each, np.ndarray)
    }
    return replace(current, dag=proposed, counts=counts, regressions=regressions)


def _shares_seen(filled: Filled) -> Floats:
    weights = filled.table.weights
    return np.array([weights[~each].sum() for each in filled.blank]) / filled.table.size


def _counted_proposals(dag: Dag, filled: Filled, problem: Problem) -> Iterator[Proposal]:
    table, names, weights = filled.table, filled.table.names, filled.table.weights
    unseen = filled.blank if table.intervened is None else filled.blank | table.intervened
    seen = _shares_seen(filled)
    test = GSquare(IndexedTable(replace(table, intervened=unseen)))
    allowed = problem.knowledge.allowed(names) & (np.outer(seen, seen) < MOST_SEEN)
    column, arity = {name: place for place, name in enumerate(names)}, table.arity
    for child, name in enumerate(names):
        given = tuple(column[each] for each in dag.parents[name])
        if len(given) >= problem.max_parents or not allowed[child].any():
            continue
        parameters = (arity[child] - 1) * arity[list(given)].prod() * (arity - 1)
        penalties = parameters * math.log(table.size) / 2
        gains = test.gains(child, allowed[child], given)
        # Filled parents weaken a dependence, but not what chance alone adds to the likelihood.
        guesses = (gains / UNIT - parameters / 2) / seen.clip(1e-9) + parameters / 2 - penalties
        ranked = np.flatnonzero(gains != IMPOSSIBLE)[np.argsort(-guesses[gains != IMPOSSIBLE])]
        for parent in ranked[:CANDIDATES]:
            parents = sorted([*given, parent])
            both_seen = ~(filled.blank[child] | filled.blank[parent])
            counts = count_family(table, [*parents, child], weights * both_seen)
            if (gain := likelihood_gain(counts, parents.index(parent)) - penalties[parent]) > 0:
                yield Proposal(gain, (names[parent], name), counts)


def _regressed_proposals(model: Model, filled: Filled, problem: Problem) -> Iterator[Proposal]:
    """For a table with measurements. Correlations with the residuals say which are worth a fit."""
    table, names, seen = filled.table, filled.table.names, _shares_seen(filled)
    allowed = problem.allowed(names) & (np.outer(seen, seen) < MOST_SEEN)
    if not allowed.any():
        return
    per_parameter = (problem.score.penalty or 1) * math.log(table.size) / 2
    guesses = _residual_gains(model, filled) * allowed
    for child, name in enumerate(names):
        given = model.dag.parents[name]
        guesses[child, list(map(names.index, given))] = 0
        ranked = np.argsort(-guesses[child], kind="stable")[:CANDIDATES]
        if len(given) >= problem.max_parents:
            continue
        for parent in ranked[guesses[child, ranked] > per_parameter / 2]:
            both_seen = np.flatnonzero(~(filled.blank[child] | filled.blank[parent]))
            rows = table.select([*sorted([*given, names[parent]]), name]).take(both_seen)
            yield from _tried(rows, names[parent], per_parameter)


def _tried(rows: Table, parent: str, per_parameter: float) -> Iterator[Proposal]:
    """The columns of `rows` are the new family."""
    try:
        check_family(rows.variables)
    except InputError:
        return
    child, before = rows.names[-1], rows.select([name for name in rows.names if name != parent])
    old, new = (
        family_likelihood(fit_local(each, each.names), each, child)
        - per_parameter * count_parameters(each.variables)
        for each in (before, rows)
    )
    if new > old:
        yield Proposal(new - old, (parent, child), fit_family(rows, rows.names))


def _residual_gains(model: Model, filled: Filled) -> FloatMatrix:
    """At [child, parent], about the log-likelihood gained in the rows where both were observed."""
    table, weights = filled.table, filled.table.weights
    unseen = filled.blank if table.intervened is None else filled.blank | table.intervened
    values = [_as_lines(table, place) for place in range(len(table.names))]
    residuals = [
        _residuals(model, table, name, each) for name, each in zip(table.names, values, strict=True)
    ]
    owners = np.repeat(np.arange(len(values)), list(map(len, values)))
    left = _standardised(np.vstack(residuals), weights * ~unseen[owners])
    right = _standardised(np.vstack(values), weights * ~filled.blank[owners])
    sizes = (weights * ~unseen) @ ~filled.blank.T
    squares = np.zeros_like(sizes)
    np.add.at(squares, np.ix_(owners, owners), ((weights * left) @ right.T) ** 2)
    return squares / sizes.clip(1) / 2


def _as_lines(table: Table, place: int) -> FloatMatrix:
    """One for a measurement, and one for each state but the first."""
    if (name := table.names[place]) in table.numbers:
        return table.numbers[name][None]
    states = len(table.variables[place].states)
    return (table.codes[place] == np.arange(1, states)[:, None]).astype(float)


def _residuals(model: Model, table: Table, name: str, lines: FloatMatrix) -> FloatMatrix:
    columns = dict(columns_of(table))
    if isinstance(local := model.local(name), LinearRegression):
        return lines - local.means(columns, table.rows)
    states = (np.full(table.rows, state) for state in range(1, len(lines) + 1))
    expected = [np.exp(local.log_densities(columns | {name: each})) for each in states]
    return lines - np.reshape(expected, lines.shape)


def _standardised(lines: FloatMatrix, weights: FloatMatrix) -> FloatMatrix:
    """Zero where the weight is."""
    centres, scales = np.array(list(map(centre_and_scale, lines, weights))).T[..., None]
    return (lines - centres) / scales * (weights > 0)
