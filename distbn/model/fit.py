"""Estimating a graph's probability tables and regressions from data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.family_counts import count_family
from distbn.data.table import BLANK, Table, Variable, table_shape
from distbn.errors import InputError, listing
from distbn.graph.dag import Dag
from distbn.model.local import Regression, regression_for
from distbn.model.local.parents import columns_of
from distbn.model.model import Model
from distbn.model.network import Network
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.scoring.soundness import check_family

MOST_DIGITS = 50


def fit(table: Table, dag: Dag, prior: Prior = DEFAULT_PRIOR) -> Network:
    """The network of `dag`, whose nodes are columns of `table`, with posterior mean tables."""
    model = from_counts(table.variables, dag, count_families(table, dag), prior)
    return Network(replace(model, regressions=fit_regressions(table, dag)))


def from_counts(
    variables: Iterable[Variable], dag: Dag, counts: Mapping[str, NDArray[np.float64]], prior: Prior
) -> Model:
    by_name = {variable.name: variable for variable in variables}
    tables = {name: prior.estimate(each) for name, each in counts.items()}
    rows = {name: line_totals(each) for name, each in counts.items()}
    return Model({name: by_name[name] for name in dag.nodes}, dag, tables, rows, prior)


def with_observed_rows(model: Model, table: Table, prior: Prior) -> Model:
    """For a model that EM fitted. A row is behind a line only if its whole family was observed."""
    rows = {name: line_totals(each) for name, each in count_families(table, model.dag).items()}
    regressions = {name: as_observed(each, table) for name, each in model.regressions.items()}
    return replace(model, rows=rows, prior=prior, regressions=regressions)


def as_observed(regression: Regression, table: Table) -> Regression:
    """One that was fitted to filled rows, resting on those of `table` that needed no filling."""
    parents = regression.parents
    counted = counted_rows(table, (*parents.discrete, *parents.measured, regression.child))
    groups = parents.groups(columns_of(counted), counted.rows)
    rows = np.bincount(groups, counted.weights, parents.configurations)
    return regression.resting_on(rows.astype(float).round(4))


def fit_regressions(table: Table, dag: Dag) -> dict[str, Regression]:
    """Those of the families that hold a measurement."""
    families = [(*parents, name) for name, parents in dag.parents.items()]
    measured = [each for each in families if not table.numbers.keys().isdisjoint(each)]
    return {family[-1]: fit_regression(table, family) for family in measured}


def fit_regression(table: Table, family: Sequence[str]) -> Regression:
    """The parents in name order, then the child. Rows with a blank among them are left out."""
    counted = counted_rows(table, family)
    check_family(counted.variables)
    check_magnitudes(counted)
    kind = regression_for(counted.variables)
    assert kind is not None
    with _thread_pools().limit(limits=1):  # the last bits must not depend on the machine's cores
        return kind.fit(counted.variables, columns_of(counted), counted.weights)


@cache
def _thread_pools() -> Any:
    """Finding them takes longer than most regressions do."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def check_magnitudes(table: Table) -> None:
    """A slope is a ratio of two columns' scales, and answers square it."""
    largest = {name: np.fmax.reduce(abs(x), initial=0) for name, x in table.numbers.items()}
    if names := [name for name, x in largest.items() if x and abs(math.log10(x)) > MOST_DIGITS]:
        raise InputError(
            f"These columns hold numbers beyond 1e{MOST_DIGITS}, or none above 1e-{MOST_DIGITS}: "
            f"{listing(names)}. Give them other units, or pass --na for a code that means missing."
        )


def counted_rows(table: Table, family: Sequence[str]) -> Table:
    """The family's columns, in the rows that have no blank there and did not set the child."""
    table = table.select(family)
    counted = (table.codes != BLANK).all(axis=0)
    if table.intervened is not None:
        counted &= ~table.intervened[-1]
    return table if counted.all() else table.take(np.flatnonzero(counted))


def line_totals(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sums of weights are rounded, to keep files small."""
    return np.asarray(counts.sum(axis=-1).round(4))


def count_families(table: Table, dag: Dag) -> dict[str, NDArray[np.float64]]:
    """Those without a measurement. A row does not count for a variable that was set in it."""
    column, weights = {name: place for place, name in enumerate(table.names)}, table.weights
    families = {
        name: [column[each] for each in (*dag.parents[name], name)]
        for name in dag.nodes
        if table.numbers.keys().isdisjoint((*dag.parents[name], name))
    }
    for family in families.values():  # every size is checked before any table is allocated
        table_shape([table.variables[each] for each in family])
    return {name: count_family(table, family, weights) for name, family in families.items()}
