"""Deciding what to do with each column, from what it holds and what the user asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from distbn.data.column import Column, quoted
from distbn.data.kinds import MOST_WORDS, Useless, is_measurement, why_useless
from distbn.data.load import Observations
from distbn.data.numbers import Numbers
from distbn.data.options import ReadOptions, named
from distbn.errors import InputError, unknown
from distbn.limits import MAX_STATES


@dataclass(frozen=True)
class Plan:
    """A column is set aside if it is useless, else binned if it has a method, else categorical."""

    column: Column
    useless: Useless | None = None
    binning: str | None = None
    asked_for: bool = False
    """Whether the user chose this, with --categorical or --continuous."""
    may_be_codes: bool = False
    """Whether it is binned, though its whole numbers are few enough to be states."""
    missing: str = "state"
    """What --missing and --keep-missing come to for this column."""


def plan_columns(observed: Observations, settings: ReadOptions) -> list[Plan]:
    names = [column.name for column in observed.columns]
    known = observed.known_names
    continuous = set(named(settings.continuous, known))
    if settings.categorical == ("all",) and "all" not in known:
        categorical = set(names) - continuous - {observed.row_names}
    else:
        categorical = set(named(settings.categorical, known))
    if both := sorted(categorical & continuous):
        raise InputError(f"{quoted(both)} cannot be both --categorical and --continuous.")
    wanted = set(names if settings.columns else ())
    if settings.target is not None:
        wanted.add(_target(settings.target, observed))

    def plan(column: Column) -> Plan:
        if not column.present.any():
            return Plan(column, Useless.EMPTY)
        if column.name in categorical:
            return Plan(column, asked_for=True)
        is_class = column.name == settings.target and settings.binning == "caim"
        binning = "quantile" if is_class else settings.binning
        if column.name in continuous:
            _require_numbers(column)
            return Plan(column, binning=binning, asked_for=True)
        if column.name not in wanted:
            if column.name == observed.row_names and len(column.labels) == len(column.codes):
                return Plan(column, Useless.IDENTIFIER)
            if useless := why_useless(column):
                return Plan(column, useless)
        if is_measurement(column):
            return Plan(column, binning=binning, may_be_codes=_may_be_codes(column.numbers))
        return Plan(column)

    return with_missing([plan(column) for column in observed.columns], settings, known)


def with_missing(plans: Sequence[Plan], settings: ReadOptions, known: Sequence[str]) -> list[Plan]:
    kept = set(named(settings.keep_missing, known))
    return [
        plan if plan.column.name in kept else replace(plan, missing=settings.missing)
        for plan in plans
    ]


def _target(name: str, observed: Observations) -> str:
    if name in observed.left_out:
        raise InputError(f"The --target {name!r} is left out by --columns or --drop. Keep it.")
    columns = {column.name: column for column in observed.columns}
    if name not in columns:
        raise unknown("column", name, columns)
    if columns[name].present.sum() < 2:
        raise InputError(f"The --target {name!r} needs at least two different values.")
    return name


def _require_numbers(column: Column) -> None:
    words = column.labels[column.present & np.isnan(column.numbers)].tolist()
    if np.isnan(column.numbers).all() or len(words) > MOST_WORDS:
        raise InputError(
            f"Column {column.name!r} cannot be --continuous: it holds {quoted(words)}. "
            "If those stand for missing values, list them with --na."
        )


def _may_be_codes(numbers: Numbers) -> bool:
    values = numbers[~np.isnan(numbers)]
    return bool(values.min() in (0, 1) and values.max() <= MAX_STATES and (values % 1 == 0).all())
