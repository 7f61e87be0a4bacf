"""The same network on another graph: with arcs cut by an intervention, or turned round."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from distbn.data.table import table_shape
from distbn.graph.dag import Arc, Dag
from distbn.graph.orientations import covered_reversals
from distbn.model.local import regression_for
from distbn.model.local.linear import LinearRegression, reverse_covered
from distbn.model.local.parents import columns_of
from distbn.model.local.stored import read_regression
from distbn.model.model import Model
from distbn.model.prior import as_shares
from distbn.model.queries.tables import reversed_tables
from distbn.model.sampling import sample_table
from distbn.scoring.soundness import check_family

SIMULATED_ROWS = 10_000
_FLAT = {"intercepts": [0.0], "deviations": [1e150]}
"""Every number that a measurement may be set to is as likely as any other."""


def intervene(model: Model, names: Collection[str]) -> Model:
    """Without the arcs into these variables, so that observing them is the same as setting them."""
    if not names:
        return model
    dag = Dag(model.dag.nodes, [arc for arc in model.dag.arcs if arc[1] not in names])
    tables, rows = dict(model.tables), dict(model.rows or {})
    regressions = {name: each for name, each in model.regressions.items() if name not in names}
    for name in names:
        if (variable := model.variables[name]).gaussian:
            regressions[name] = read_regression([variable], _FLAT)
        else:
            tables[name], rows[name] = as_shares(np.ones(model.arity(name))), np.array(np.inf)
    known = None if model.rows is None else rows
    return replace(model, dag=dag, tables=tables, rows=known, regressions=regressions)


def turns_exactly(model: Model, dag: Dag) -> bool:
    """Whether each arc that differs joins two tables or two measurements."""
    return all(
        all(name in model.tables for name in arc)
        or all(model.variables[name].gaussian for name in arc)
        for arc in set(model.dag.arcs) - set(dag.arcs)
    )


def reorient(model: Model, dag: Dag, seed: int = 0) -> Model:
    """The same distribution, and the same rows, on an equivalent graph: as nearly as it allows."""
    if not turns_exactly(model, dag):
        return _refitted(model, dag, seed)
    for arc in covered_reversals(model.dag, dag):
        model = _reverse_covered(model, arc)
    return model


def _reverse_covered(model: Model, arc: Arc) -> Model:
    dag = Dag(model.dag.nodes, [each[::-1] if each == arc else each for each in model.dag.arcs])
    parent, child = map(model.local, arc)
    if isinstance(parent, LinearRegression) and isinstance(child, LinearRegression):
        turned = dict(zip(arc, reverse_covered(parent, child), strict=True))
        return replace(model, dag=dag, regressions={**model.regressions, **turned})
    return reversed_tables(model, arc, dag)


def _refitted(model: Model, dag: Dag, seed: int) -> Model:
    """The changed families are fitted to simulated rows, which weigh as much as the real ones."""
    columns = columns_of(sample_table(model, SIMULATED_ROWS, seed))
    changed = {name for name in dag.nodes if dag.parents[name] != model.dag.parents[name]}
    tables = {name: each for name, each in model.tables.items() if name not in changed}
    regressions = {name: each for name, each in model.regressions.items() if name not in changed}
    rows = {name: each for name, each in (model.rows or {}).items() if name not in changed}
    real = max(each.rows.sum() for each in model.regressions.values()) or SIMULATED_ROWS
    weights = np.full(SIMULATED_ROWS, real / SIMULATED_ROWS)
    for name in sorted(changed):
        family = [model.variables[each] for each in (*dag.parents[name], name)]
        check_family(family)
        if kind := regression_for(family):
            regressions[name] = kind.fit(family, columns, weights)
        else:
            counts = np.zeros(table_shape(family))
            np.add.at(counts, tuple(columns[each.name] for each in family), weights)
            tables[name], rows[name] = model.prior.estimate(counts), np.asarray(counts.sum(-1))
    known = None if model.rows is None else rows
    return replace(model, dag=dag, tables=tables, rows=known, regressions=regressions)
