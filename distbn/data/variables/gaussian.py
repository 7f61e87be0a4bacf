"""Measurements that stay numbers."""

from collections.abc import Callable, Sequence

import numpy as np

from distbn.data.bins.censoring import words_in
from distbn.data.choices import Kind
from distbn.data.column import Column, quoted
from distbn.data.numbers import Numbers
from distbn.data.table import Variable
from distbn.data.transform import NormalScores
from distbn.data.variables.plan import Plan
from distbn.errors import InputError, listing

STRONG_SKEW = 1.5


def gaussian_variable(plan: Plan, weights: Numbers | None) -> tuple[Variable, Numbers]:
    """Rows of weight 0 play no part in its transform."""
    column, known = plan.column, plan.choices.known
    values = column.numbers[column.codes] + 0.0  # -0.0 would change the fingerprint
    transform = known.transform if known else None
    if plan.choices.rank_normal and transform is None:
        used = values if weights is None else np.where(weights == 0, np.nan, values)
        transform = NormalScores.of(used, weights)
    variable = Variable(column.name, (), gaussian=True, transform=transform)
    return variable, transform.to_scores(values) if transform else values


def check_numbers(plans: Sequence[Plan]) -> None:
    """Refuse what no normal distribution describes, in all columns at once."""
    gaussian = [plan for plan in plans if plan.kind is Kind.GAUSSIAN]

    def fault(what: str, find: Callable[[Plan], Sequence[str]], mend: str) -> str:
        found = [f"{p.column.name!r} ({quoted(cells, 3)})" for p in gaussian if (cells := find(p))]
        return f"{what}: {listing(found)}. {mend}" if found else ""

    faults = [
        fault("Words", lambda plan: words_in(plan.column), "If they mean missing, pass --na."),
        fault("Censored values", _censored, "Rename them to numbers in a codebook, or pass --na."),
        fault("Infinities", _infinities, "Make them missing with --na."),
        fault("Only one value", _constant, "Pass --categorical or --drop."),
    ]
    if any(faults):
        raise InputError(
            f"Some columns cannot be Gaussian as they are. {' '.join(filter(None, faults))} "
            'To bin a column instead, give it --cuts, or kind = "binned" in a codebook.'
        )


def skewness(column: Column) -> float:
    numeric = np.isfinite(column.numbers)
    values, counts = column.numbers[numeric], column.counts[numeric]
    values = values / (np.abs(values).max(initial=0) or 1)  # or cubes could overflow
    deviations = values - np.average(values, weights=counts)
    variance = np.average(deviations**2, weights=counts)
    return float(np.average(deviations**3, weights=counts) / variance**1.5) if variance else 0.0


def _censored(plan: Plan) -> list[str]:
    return plan.column.labels[list(plan.bounds)].tolist()


def _infinities(plan: Plan) -> list[str]:
    return plan.column.labels[np.isinf(plan.column.numbers)].tolist()


def _constant(plan: Plan) -> list[str]:
    """A later table may be, if a network says what the column is."""
    column = plan.column
    numeric = np.isfinite(column.numbers)
    if plan.choices.known or len(np.unique(column.numbers[numeric])) > 1:
        return []
    return column.labels[numeric].tolist()[:1] if column.present.any() else [""]
