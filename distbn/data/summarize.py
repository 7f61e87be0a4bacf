"""Gathering the summary of a table that was read, with all its notices."""

from collections.abc import Sequence

from distbn.data.choices import Kind
from distbn.data.load import Observations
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
from distbn.data.rows.stray import incomplete_rows
from distbn.data.summary import ColumnSummary, Summary, Treatment
from distbn.data.table import BLANK, Table, Variable
from distbn.data.uncoded import Uncoded
from distbn.data.variables.plan import Plan


def summarize(
    observed: Observations, plans: Sequence[Plan], usable: Uncoded, table: Table
) -> Summary:
    """`plans` has the columns that were set aside too, and `usable` only the others."""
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
        notices=_notices(observed, plans, usable, table),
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


def _notices(
    observed: Observations, plans: Sequence[Plan], usable: Uncoded, table: Table
) -> list[str]:
    source, settings = observed.source, usable.settings
    return [
        *source.notices,
        *set_aside_notices(plans),
        *role_notices(plans, source, settings),
        *left_out_notices(observed.left_out, source, settings),
        *thousands_notices(usable.plans, source, settings),
        *kind_notices(plans, settings),
        *missing_notices(usable.plans),
        *number_notices(usable.plans, settings),
        *state_notices(usable.plans, {each.name: each for each in table.variables}),
        *intervention_notices(table),
    ]
