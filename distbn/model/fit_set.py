"""Fitting many graphs to one table."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

from distbn.data.table import Table
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import count_family, line_totals
from distbn.model.graph_set import Family, GraphSet
from distbn.model.prior import DEFAULT_PRIOR

MOST_CELLS = 5_000_000
"""Once the distinct families hold this many counts, further graphs are left out."""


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
    arity, cells = dict(zip(table.names, table.arity.tolist(), strict=True)), 0
    for dag, weight in weighted_dags:
        for child, parents in dag.parents.items():
            if (child, parents) not in places:
                places[child, parents] = len(places)
                cells += math.prod(arity[name] for name in (*parents, child))
        weights[tuple(places[family] for family in dag.parents.items())] += weight
        fixed |= fixed_arcs(dag)
        if cells > MOST_CELLS:
            break
    table, filled = table.in_declared_order(), filled.in_declared_order()
    variables = dict(sorted(zip(table.names, table.variables, strict=True)))
    families = _counted(places, table, filled)
    return GraphSet(
        variables, families, list(weights), list(weights.values()), DEFAULT_PRIOR, frozenset(fixed)
    )


def _counted(
    families: Iterable[tuple[str, tuple[str, ...]]], table: Table, filled: Table
) -> list[Family]:
    column = {name: place for place, name in enumerate(table.names)}
    weights, filled_weights, counted = table.weights, filled.weights, []
    for child, parents in families:
        columns = [column[name] for name in (*parents, child)]
        observed = count_family(table, columns, weights)
        counts = count_family(filled, columns, filled_weights) if table.has_blanks else observed
        counted.append(Family(child, parents, counts.round(4), line_totals(observed)))
    return counted
