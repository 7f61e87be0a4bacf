"""Notices on columns that look like counts, weights or interventions, but were not named so."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from distbn.data.column import Column, Source
from distbn.data.interventions import other_columns, targets_in
from distbn.data.options import ReadOptions
from distbn.data.plan import Plan
from distbn.data.summary import printable
from distbn.errors import InputError

# Each is matched against a name in lower case, without spaces or punctuation.
_COUNTS = re.compile(
    r"freq(uency)?|counts?|cnt|n|(n|num|numberof)(obs|cases|rows|records)"
    r"|(f|freq|frequency)(wt|weight)"
)
_KINDS_OF_WEIGHT = (
    r"samp|sample|sampling|survey|svy|design|final|fnl|base|person|per|hh|household|pop|post"
    r"|rake|raked|raking|case|prob|llcp|asec|psp|an|ip|p|d"
)
_WEIGHTS = re.compile(
    rf"({_KINDS_OF_WEIGHT})+(wt|wgt|wght|weight)s?\d*|(wt|wgt|wght|p?wgtp|ipt?w)\d*"
    r"|wt(mec|int|saf|dr|ss|fa|fin)\w*"
)
_INTERVENTIONS = re.compile(r"int|interventions?|intervened|interventiontargets?|perturbations?|do")


def role_notices(plans: Sequence[Plan], source: Source, settings: ReadOptions) -> Iterator[str]:
    measurements = sum(plan.binning is not None for plan in plans)
    for plan in plans:
        column = plan.column
        if column.name == settings.target or len(column.labels) < 2:
            continue
        name, key = printable(column.name), re.sub(r"[\W_]", "", column.name.lower())
        if settings.counts is None and _COUNTS.fullmatch(key) and _are_counts(column):
            yield (
                f"{name} looks like counts. If it says how many cases each row stands for, "
                f"pass --counts {name}."
            )
        elif settings.survey_weights is None and _are_weights(column, key, measurements):
            counts = f" For numbers of cases, pass --counts {name}." * _are_counts(column)
            yield (
                f"{name} looks like sampling weights. To weigh the rows by it, "
                f"pass --survey-weights {name}.{counts}"
            )
        elif (
            settings.interventions is None
            and _INTERVENTIONS.fullmatch(key)
            and _are_interventions(column, source)
        ):
            yield (
                f"{name} looks like interventions. If it says which variables an experiment set "
                f"in each row, pass --interventions {name}."
            )


def _are_counts(column: Column) -> bool:
    numbers = column.numbers
    return bool(((numbers >= 0) & (numbers == np.floor(numbers))).all() and numbers.max() > 1)


def _are_weights(column: Column, key: str, measurements: int) -> bool:
    plain = key in ("weight", "weights")
    if not (plain or _WEIGHTS.fullmatch(key)):
        return False
    numbers = column.numbers[column.codes[column.present[column.codes]]]
    if not (np.isfinite(numbers) & (numbers >= 0)).all() or len(np.unique(numbers)) < 2:
        return False
    if not plain:
        return True
    # Sampling weights average 1, or vary more than the weights of bodies do.
    low, middle, high = np.quantile(numbers[numbers > 0], [0.05, 0.5, 0.95])
    varied = high > 4 * low and (measurements < 2 or middle > 500)
    return bool(varied or abs(numbers.mean() - 1) < 0.02)


def _are_interventions(column: Column, source: Source) -> bool:
    others, cells = other_columns(source, column.name), column.labels.tolist()
    try:
        targets = {name for cell in cells for name in targets_in(cell, others)}
    except InputError:
        return False
    # Just 0 and 1 are more likely the arms of a trial.
    return len(targets) > 1 or not targets.isdisjoint(cells)
