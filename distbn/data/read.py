"""From a file or a frame to the coded table."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from distbn.data.choices import Kind
from distbn.data.column import Source
from distbn.data.evidence import check_roles
from distbn.data.load import Observations, load_observations, too_few_columns
from distbn.data.notices.columns import (
    intervention_notices,
    kind_notices,
    missing_notices,
    number_notices,
    set_aside_notices,
    state_notices,
)
from distbn.data.notices.roles import left_out_notices, role_notices
from distbn.data.notices.thousands import thousands_notices
from distbn.data.options import ReadOptions, named
from distbn.data.rows.stray import incomplete_rows
from distbn.data.sources import Data
from distbn.data.summary import ColumnSummary, Summary, Treatment, describe
from distbn.data.table import BLANK, Table, Variable
from distbn.data.uncoded import Uncoded
from distbn.data.variables.choosing import Chosen, choose_for_learning, choose_for_network
from distbn.data.variables.matching import warn_of_doubtful_marks
from distbn.data.variables.plan import Plan, plan_columns
from distbn.errors import InputError, listing, unknown

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Reading:
    table: Table
    summary: Summary
    options: dict[str, Any]
    """Every reading option, defaults included."""
    parts: Sequence[int] = ()
    """The stored rows of each table, if several were stacked."""
    reinterpreted: Collection[str] = ()
    """Columns with censored values or Stata's markers, which release 0.1 made states of."""

    def in_natural_order(self) -> "Reading":
        return replace(self, table=self.table.in_natural_order())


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
    check_roles(variables, options)
    settings = options.model_copy(update={"columns": (), "target": None})

    def choose(source: Source, settings: ReadOptions) -> Chosen:
        names = source.all_names
        named(settings.keep_missing, names)
        for variable in variables:
            if variable.name not in names and not (variable.answer and variable.answer[0] in names):
                raise unknown("column", variable.name, names)
        return choose_for_network(source, settings, variables)

    observed = load_observations(data, settings, choose, in_context=True)
    for notice in observed.source.notices:
        _log.warning("%s", notice)
    if not (plans := [plan for plan in plan_columns(observed, settings) if not plan.useless]):
        raise InputError("The data has no values for any variable of the network.")
    for plan in plans:
        if settings.decimal is None and plan.choices.known:
            warn_of_doubtful_marks(plan.column, plan.choices.known)
    return Uncoded(plans, observed.design, settings).without_dropped_rows().code()


def read_with_uncoded(
    data: Data, settings: ReadOptions, known: Sequence[Variable] = (), keep: Collection[str] = ()
) -> tuple[Reading, Uncoded]:
    """What `read_quietly` gives, and the same rows and columns before they are coded."""
    choose = partial(choose_for_learning, known=known, keep=keep)
    observed = load_observations(data, settings, choose)
    return read_planned(observed, plan_columns(observed, settings), settings)


def read_quietly(
    data: Data, settings: ReadOptions, known: Sequence[Variable] = (), keep: Collection[str] = ()
) -> Reading:
    """Unless the user chose otherwise, a column takes the bins and states of a `known` variable.

    Columns in `keep` are never set aside.
    """
    return read_with_uncoded(data, settings, known, keep)[0]


def read_planned(
    observed: Observations, plans: Sequence[Plan], settings: ReadOptions
) -> tuple[Reading, Uncoded]:
    _require_two(observed.source, plans)
    kept = [plan for plan in plans if not plan.useless]
    usable = Uncoded(kept, observed.design, settings).without_dropped_rows()
    table = usable.code()
    summary = _summary(observed, plans, usable, table)
    special = [p for p in kept if p.choices.markers or (p.kind is Kind.BINNED and p.bounds)]
    names = [plan.column.name for plan in special]
    return Reading(table, summary, settings.as_json(), usable.design.parts, names), usable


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


def _summary(
    observed: Observations, plans: Sequence[Plan], usable: Uncoded, table: Table
) -> Summary:
    source, design, settings = observed.source, observed.design, usable.settings
    variables = dict(zip(table.names, table.variables, strict=True))
    incomplete = incomplete_rows([plan.column for plan in plans if not plan.useless])
    summary = Summary(
        source=source.title,
        decimal=observed.columns[0].decimal,
        rows=table.cases,
        incomplete_rows=design.cases(incomplete),
        dropped_rows={**observed.skipped, "incomplete": int(design.counts.sum()) - table.cases},
        columns=[_column_summary(plan, variables.get(plan.column.name)) for plan in plans],
        left_out=observed.left_out,
        notices=[
            *source.notices,
            *set_aside_notices(plans),
            *role_notices(plans, source, settings),
            *left_out_notices(observed.left_out, source, settings),
            *thousands_notices(usable.plans, source, settings),
            *kind_notices(plans, settings),
            *missing_notices(usable.plans),
            *number_notices(usable.plans, settings),
            *state_notices(usable.plans, variables),
            *intervention_notices(table),
        ],
    )
    if settings.missing != "state":
        summary["missing"] = settings.missing
        summary["keep_missing"] = [p.column.name for p in usable.plans if p.missing == "state"]
    if table.has_blanks and (blank := table.row_counts[table.codes.min(axis=0) == BLANK].sum()):
        summary["blank_rows"] = int(blank)
    if settings.roles:
        summary["roles"] = settings.roles
    if observed.lines is not None:
        summary["lines"] = observed.lines
    if design.weights is not None:
        summary["effective_rows"] = table.size
    if settings.interventions is not None:
        summary["interventions"] = table.intervention_targets()
    return summary


def _column_summary(plan: Plan, variable: Variable | None) -> ColumnSummary:
    treatment: Treatment
    if variable is None:
        treatment, detail = "set aside", str(plan.useless)
    elif len(variable.states) == 1:
        treatment, detail = "constant", ""
    elif plan.kind is Kind.GAUSSIAN:
        treatment, detail = "gaussian", "normal scores" if variable.transform else ""
    elif plan.kind is Kind.BINNED:
        treatment, detail = "binned", "given edges" if plan.fixed_cuts else str(plan.binning)
    else:
        treatment, detail = "categorical", variable.answer.column if variable.answer else ""
    return ColumnSummary(
        name=plan.column.name,
        treatment=treatment,
        detail=detail,
        states=len(variable.states) if variable else 0,
        missing=plan.column.missing_count,
    )
