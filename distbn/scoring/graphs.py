"""Score a given graph on a table, which may have further columns."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.parent_sets import as_row
from distbn.registry import ScoreSpec
from distbn.scoring.fixed_point import in_nats
from distbn.scoring.score import IndexedTable
from distbn.scoring.soundness import check_family, check_strict


def score_dag(table: Table, dag: Dag, score: ScoreSpec) -> float:
    family_score = _family_scorer(table, dag, score)
    return score.as_reported(in_nats(sum(map(family_score, dag.parents, dag.parents.values()))))


def score_losses(table: Table, dag: Dag, score: ScoreSpec) -> dict[Arc, float]:
    """What the graph would lose without each arc. A required arc's loss can be negative."""
    family_score, losses = _family_scorer(table, dag, score), {}
    for child, parents in dag.parents.items():
        whole = family_score(child, parents)
        for parent in parents:
            losses[parent, child] = in_nats(whole - family_score(child, set(parents) - {parent}))
    return losses


def require_variables(table: Table, dag: Dag) -> None:
    if absent := sorted(set(dag.nodes) - set(table.names)):
        raise InputError(f"The data has no values for variables of the network: {listing(absent)}.")


def varied(table: Table) -> NDArray[np.bool_]:
    """Which variables have several states, or several numbers."""
    spread = {name for name, x in table.numbers.items() if np.fmin.reduce(x) < np.fmax.reduce(x)}
    return (table.arity > 1) | [name in spread for name in table.names]


def relevant_names(table: Table, arcs: Collection[Arc]) -> list[str]:
    """The variables that a score sees: all but the constant ones without arcs."""
    joined = {name for arc in arcs for name in arc}
    names = [
        name
        for name, varies in zip(table.names, varied(table), strict=True)
        if varies or name in joined
    ]
    if len(names) < 2:  # nothing to learn, but kernels may count on a pair of nodes
        names += [name for name in table.names if name not in names][: 2 - len(names)]
    return names


def _family_scorer(
    table: Table, dag: Dag, spec: ScoreSpec
) -> Callable[[str, Collection[str]], int]:
    require_variables(table, dag)
    check_strict(table, dag.arcs, spec := spec.suited_to(table))
    column = {name: index for index, name in enumerate(relevant_names(table, dag.arcs))}
    table = table.select(list(column)) if len(column) < len(table.variables) else table
    score = spec.create(IndexedTable(table, fold=False))

    def family_score(child: str, parents: Collection[str]) -> int:
        if child not in column:
            return 0
        check_family([table.variables[column[name]] for name in (*parents, child)])
        return score.fixed_point_score(column[child], as_row(column[name] for name in parents))

    return family_score
