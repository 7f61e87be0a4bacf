"""Notices on columns that look like counts, weights or interventions, but were not named so."""

import re
from collections.abc import Iterator, Sequence
from shlex import quote

import numpy as np

from distbn.data.choices import Kind
from distbn.data.column import Column, Source
from distbn.data.options import ReadOptions, listed
from distbn.data.rows.interventions import other_columns, targets_in
from distbn.data.summary import printable
from distbn.data.variables.kinds import Useless
from distbn.data.variables.plan import Plan
from distbn.errors import InputError, listing

# Each is matched against the `_key` of a name.
_COUNTS = re.compile(
    r"freq(uency)?|counts?|cnt|n|(n|num|numberof)(obs|cases|rows|records)"
    r"|(f|freq|frequency)(wt|weight)"
)
_KINDS_OF_WEIGHT = (
    r"samp|sample|sampling|survey|svy|design|final|fnl|base|person|per|hh|household|pop|post"
    r"|rake|raked|raking|case|prob|llcp|asec|psp|an|ip|p|d"
)
_SURVEY_WEIGHTS = re.compile(
    rf"({_KINDS_OF_WEIGHT}){{1,3}}(wt|wgt|wght|weight)s?\d*|p?wgtp|wt(mec|int|saf|dr|ss|fa|fin)\w*"
)
_SHORT_WEIGHTS = re.compile(r"(wt|wgt|wght|ipt?w)\d*")
_INTERVENTIONS = re.compile(r"int|interventions?|intervened|interventiontargets?|perturbations?|do")


def role_notices(plans: Sequence[Plan], source: Source, settings: ReadOptions) -> Iterator[str]:
    measurements = sum(plan.kind in (Kind.BINNED, Kind.GAUSSIAN) for plan in plans)
    for column in (plan.column for plan in plans if plan.useless is not Useless.CHOSEN):
        if column.name == settings.target or len(column.labels) < 2:
            continue
        name, key = printable(column.name), _key(column.name)
        if settings.counts is None and _COUNTS.fullmatch(key) and _are_counts(column):
            yield (
                f"{name} looks like counts. If it says how many cases each row stands for, "
                f"pass --counts {quote(name)}."
            )
        elif settings.survey_weights is None and _are_weights(column, key, measurements):
            counts = f" For numbers of cases, pass --counts {quote(name)}."
            yield (
                f"{name} looks like sampling weights. To weigh the rows by it, "
                f"pass --survey-weights {quote(name)}.{counts if _are_counts(column) else ''}"
            )
        elif settings.interventions is None and _are_interventions(column, key, source):
            yield (
                f"{name} looks like interventions. If it says which variables an experiment set "
                f"in each row, pass --interventions {quote(name)}."
            )


def left_out_notices(left_out: Sequence[str], source: Source, settings: ReadOptions) -> list[str]:
    """What --columns leaves out is never loaded, so only a name that leaves no doubt counts."""
    dropped = listed(settings.drop, source.all_names)
    names = [name for name in left_out if _SURVEY_WEIGHTS.fullmatch(_key(name))]
    found = listing(printable(name) for name in names if name not in dropped)
    if not found or settings.survey_weights is not None:
        return []
    return [
        f"Left out, but named like sampling weights: {found}. To weigh the rows, pass "
        "--survey-weights with the name."
    ]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _are_counts(column: Column) -> bool:
    numbers = column.numbers
    return bool(((numbers >= 0) & (numbers == np.floor(numbers))).all() and numbers.max() > 1)


def _are_weights(column: Column, key: str, measurements: int) -> bool:
    plain = key in ("weight", "weights")
    if not (plain or _SHORT_WEIGHTS.fullmatch(key) or _SURVEY_WEIGHTS.fullmatch(key)):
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


def _are_interventions(column: Column, key: str, source: Source) -> bool:
    if not _INTERVENTIONS.fullmatch(key):
        return False
    others, cells = other_columns(source, column.name), column.labels.tolist()
    try:
        targets = {name for cell in cells for name in targets_in(cell, others)}
    except InputError:
        return False
    # Just 0 and 1 are more likely the arms of a trial.
    return len(targets) > 1 or not targets.isdisjoint(cells)
