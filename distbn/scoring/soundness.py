"""What to refuse, and what to warn of, before a table with measurements is scored."""

import logging
from collections.abc import Collection, Sequence
from math import inf, prod

import numpy as np

from distbn.data.table import Table, Variable, table_shape
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc
from distbn.limits import MAX_GAUSSIAN_PARENTS, MAX_PARENTS, MAX_TABLE_CELLS
from distbn.registry import ScoreSpec, default_penalty
from distbn.scoring.regressions import MAX_COEFFICIENTS, centre_and_scale

BGE_SCALES = 0.1, 10
"""The standard deviations that suit the prior of `bge`."""

_log = logging.getLogger("distbn")


def most_parents(table: Table) -> int:
    return MAX_GAUSSIAN_PARENTS if table.numbers else MAX_PARENTS


def count_parameters(family: Sequence[Variable]) -> int:
    """Of the last variable given the others."""
    *parents, child = family
    measured = sum(each.gaussian for each in parents)
    configurations = prod(len(each.states) for each in parents if not each.gaussian)
    if child.gaussian:
        return configurations * (measured + 2)
    return (configurations + measured) * (len(child.states) - 1)


def check_family(family: Sequence[Variable]) -> None:
    """Refuse the last variable's distribution given the others, if it is past a limit."""
    *parents, child = family
    if discrete := [each for each in family if not each.gaussian]:
        table_shape(discrete)
    counted = sum(not each.gaussian for each in parents)
    for count, limit in (counted, MAX_PARENTS), (len(parents), MAX_GAUSSIAN_PARENTS):
        if count > limit:
            raise InputError(f"{child.name!r} has {count} parents; the limit is {limit}.")
    logistic = not child.gaussian and counted < len(parents)
    limit = MAX_COEFFICIENTS if logistic else MAX_TABLE_CELLS
    if (parameters := count_parameters(family)) > limit:
        raise InputError(
            f"The regression of {child.name!r} on {listing(each.name for each in parents)} would "
            f"have {parameters:,} parameters; the limit is {limit:,}. Give it fewer parents, or "
            "merge states."
        )


def check_strict(table: Table, arcs: Collection[Arc], score: ScoreSpec) -> None:
    barred = [f"{u} -> {v}" for u, v in arcs if u in table.numbers and v not in table.numbers]
    if score.strict and barred:
        raise InputError(
            f"With --mixed strict, no measurement is a parent of a discrete variable: "
            f"{listing(barred)}. Leave the option out, or these arcs."
        )


def warn_of_few_rows(table: Table, score: ScoreSpec) -> None:
    if table.rows > len(table.variables):
        return
    warning = (
        f"There are only {table.rows:,} rows for {len(table.variables):,} variables, so only the "
        "strongest arcs can be told from chance."
    )
    if score.name == "aic" or (score.penalty or inf) < default_penalty(table):
        warning += (
            " With so low a penalty, the search may be slow and join nearly everything. Leave out "
            "--score and --penalty."
        )
    _log.warning(warning)


def warn_of_numbers(table: Table, score: ScoreSpec) -> None:
    from distbn.scoring.measurements.moments import collinear_names

    if table.rows > len(table.numbers) and (names := collinear_names(table)):
        _log.warning(
            "These columns are linear functions of each other: %s. They will be joined, but which "
            "of them gets their other arcs is arbitrary. Leave out the derived ones.",
            listing(names),
        )
    if score.name == "bge" and (names := _far_from_unit_scale(table)):
        _log.warning(
            "The prior of bge suits standard deviations near 1, unlike those of %s. With "
            "--score bge-scaled, the units play no part.",
            listing(names),
        )


def _far_from_unit_scale(table: Table) -> list[str]:
    weights = table.weights
    scales = {name: centre_and_scale(x, weights)[1] for name, x in table.numbers.items()}
    return sorted(name for name, scale in scales.items() if np.clip(scale, *BGE_SCALES) != scale)
