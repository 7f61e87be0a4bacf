"""Fitting many graphs to one table."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from distbn.data.family_counts import count_family
from distbn.data.table import Table, Variable
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import as_observed, fit_regression, line_totals
from distbn.model.graph_set import Family, GraphSet, RegressionFamily
from distbn.model.local import regression_for
from distbn.model.prior import DEFAULT_PRIOR

MOST_CELLS = 5_000_000
"""Once the distinct families hold this many counts, further graphs are left out."""
CELLS_IN_A_NUMBER = 8
"""In the file, a coefficient takes the room of so many counts."""


def fit_graph_set(
    table: Table,
    filled: Table,
    weighted_dags: Iterable[tuple[Dag, float]],
    fixed_arcs: Callable[[Dag], set[Arc]],
) -> GraphSet:
    """`filled` is `table` with EM's draws in its blanks, or `table` itself if it has none."""
    places: dict[tuple[str, tuple[str, ...]], int] = {}
    weights: dict[tuple[int, ...], float] = defaultdict(float)
    fixed: set[Arc] = set()
    by_name, cells = dict(zip(table.names, table.variables, strict=True)), 0
    for dag, weight in weighted_dags:
        for child, parents in dag.parents.items():
            if (child, parents) not in places:
                places[child, parents] = len(places)
                cells += _cells([by_name[name] for name in (*parents, child)])
        weights[tuple(places[family] for family in dag.parents.items())] += weight
        fixed |= fixed_arcs(dag)
        if cells > MOST_CELLS:
            break
    table, filled = table.in_declared_order(), filled.in_declared_order()
    variables = dict(sorted(zip(table.names, table.variables, strict=True)))
    families = _fitted(places, table, filled)
    return GraphSet(
        variables, families, list(weights), list(weights.values()), DEFAULT_PRIOR, frozenset(fixed)
    )


def _cells(family: Sequence[Variable]) -> int:
    if kind := regression_for(family):
        return CELLS_IN_A_NUMBER * sum(map(math.prod, kind.shapes(family).values()))
    return math.prod(len(each.states) for each in family)


def _fitted(
    families: Iterable[tuple[str, tuple[str, ...]]], table: Table, filled: Table
) -> list[Family | RegressionFamily]:
    column = {name: place for place, name in enumerate(table.names)}
    weights, filled_weights = table.weights, filled.weights

    def counted(child: str, parents: tuple[str, ...]) -> Family:
        columns = [column[name] for name in (*parents, child)]
        observed = count_family(table, columns, weights)
        counts = count_family(filled, columns, filled_weights) if table.has_blanks else observed
        return Family(child, parents, counts.round(4), line_totals(observed))

    def regressed(child: str, parents: tuple[str, ...]) -> RegressionFamily:
        found = fit_regression(filled, (*parents, child))
        return RegressionFamily(
            child, parents, as_observed(found, table) if table.has_blanks else found
        )

    return [
        (counted if table.numbers.keys().isdisjoint((*parents, child)) else regressed)(
            child, parents
        )
        for child, parents in families
    ]
