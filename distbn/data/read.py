"""From a file or a frame to the coded table."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from distbn.data.coding import code_table
from distbn.data.column import Mask, Source
from distbn.data.evidence import in_states
from distbn.data.load import Observations, load_observations, too_few_columns
from distbn.data.notices import set_aside_notices, state_notices
from distbn.data.options import ReadOptions
from distbn.data.plan import Plan, plan_columns
from distbn.data.rows import incomplete_rows
from distbn.data.sources import Data
from distbn.data.summary import ColumnSummary, Summary, Treatment, describe
from distbn.data.table import Table, Variable
from distbn.errors import InputError, listing

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Reading:
    table: Table
    summary: Summary
    options: dict[str, Any]
    """Every reading option, defaults included."""
    parts: Sequence[int] = ()
    """The rows of each table, if several were stacked."""


def read_table(data: Data, /, **options: Any) -> Reading:
    """Read a path, DataFrame or Arrow table, and log what was done to it."""
    return announce(read_quietly(data, ReadOptions.check(options)))


def announce(reading: Reading) -> Reading:
    for line in describe(reading.summary):
        _log.info("%s", line)
    for notice in reading.summary["notices"]:
        _log.warning("%s", notice)
    return reading


def read_like(data: Data, variables: Sequence[Variable], options: ReadOptions) -> Table:
    """Read the columns of a network's variables, in its bins but with the data's own states."""
    known = {variable.name: variable for variable in variables}
    settings = options.model_copy(update={"columns": tuple(known)})
    cuts = {each.name: each.cuts for each in variables if each.cuts is not None}
    columns = (
        in_states(column, known[column.name], settings)
        for column in load_observations(data, settings).columns
    )
    plans = [
        Plan(column, binning=settings.binning if column.name in cuts else None, asked_for=True)
        for column in columns
        if column.present.any()
    ]
    if not plans:
        raise InputError("The data has no values for any variable of the network.")
    if settings.missing == "drop":
        plans = _complete_cases(plans, incomplete_rows([plan.column for plan in plans]))
    return code_table(plans, settings, cuts)


def read_quietly(data: Data, settings: ReadOptions) -> Reading:
    return read_observed(load_observations(data, settings), settings)


def read_observed(observed: Observations, settings: ReadOptions) -> Reading:
    plans = plan_columns(observed, settings)
    kept = [plan for plan in plans if not plan.useless]
    _require_two(observed.source, plans)
    incomplete = incomplete_rows([plan.column for plan in kept])
    if settings.missing == "drop":
        kept = _complete_cases(kept, incomplete)
    table = code_table(kept, settings, {})
    variables = dict(zip(table.names, table.variables, strict=True))
    summary = Summary(
        source=observed.source.title,
        decimal=observed.columns[0].decimal,
        rows=table.rows,
        incomplete_rows=int(incomplete.sum()),
        dropped_rows={
            "empty": observed.empty_rows,
            "not data": observed.stray_rows,
            "incomplete": len(incomplete) - table.rows,
        },
        columns=[_column_summary(plan, variables.get(plan.column.name)) for plan in plans],
        left_out=observed.left_out,
        notices=observed.source.notices + set_aside_notices(plans) + state_notices(kept, variables),
    )
    return Reading(table, summary, settings.as_json())


def _require_two(source: Source, plans: Sequence[Plan]) -> None:
    aside = [f"{plan.column.name!r} ({plan.useless})" for plan in plans if plan.useless]
    if len(plans) - len(aside) >= 2:
        return
    if not aside:
        raise too_few_columns(source, [plan.column.name for plan in plans])
    raise InputError(
        f"A network needs at least two columns, but in {source.title} too many were set aside: "
        f"{listing(aside)}. --categorical keeps a column that has values."
    )


def _complete_cases(plans: Sequence[Plan], incomplete: Mask) -> list[Plan]:
    if incomplete.all():
        columns = sorted((plan.column for plan in plans), key=lambda each: -each.missing_count)
        gaps = [f"{each.name!r} ({each.missing_count:,})" for each in columns if each.missing_count]
        raise InputError(
            "Every row has a missing value, so --missing drop leaves none. Use --missing state, "
            f"or --drop the columns that lack most: {listing(gaps)}."
        )
    return [replace(plan, column=plan.column.take(~incomplete)) for plan in plans]


def _column_summary(plan: Plan, variable: Variable | None) -> ColumnSummary:
    treatment: Treatment
    if variable is None:
        treatment, detail = "set aside", str(plan.useless)
    elif len(variable.states) == 1:
        treatment, detail = "constant", ""
    else:
        treatment, detail = ("binned", plan.binning) if plan.binning else ("categorical", "")
    return ColumnSummary(
        name=plan.column.name,
        treatment=treatment,
        detail=detail,
        states=len(variable.states) if variable else 0,
        missing=plan.column.missing_count,
    )
