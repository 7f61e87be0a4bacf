"""From columns to variables and their codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.data.binning import Cuts, bin_codes, bin_labels, caim_cuts, quantile_cuts, uniform_cuts
from distbn.data.column import Column
from distbn.data.labels import MISSING, natural_order
from distbn.data.numbers import Numbers, respelled
from distbn.data.options import DEFAULT_NA, ReadOptions
from distbn.data.plan import Plan
from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.limits import MAX_STATES

Coded = tuple[Variable, NDArray[np.uint8]]


def code_table(
    plans: Sequence[Plan], settings: ReadOptions, known_cuts: Mapping[str, Cuts]
) -> Table:
    def code(plan: Plan, target: Coded | None) -> Coded:
        column = plan.column
        if plan.binning is None:
            return _code_labels(column, plan.asked_for)
        if column.name in known_cuts:
            return _code_numbers(column, known_cuts[column.name])
        cuts = _cuts(column.numbers[column.codes], plan.binning, settings.bins, target)
        return _code_numbers(column, cuts)

    target = next((code(plan, None) for plan in plans if plan.column.name == settings.target), None)
    na = tuple(label for label in settings.na if label not in DEFAULT_NA)
    variables = []
    codes = np.empty((len(plans), len(plans[0].column.codes)), np.uint8)
    for place, plan in enumerate(sorted(plans, key=lambda plan: plan.column.name)):
        variable, codes[place] = code(plan, target)
        variables.append(replace(variable, na=na))
    return Table(tuple(variables), codes)


def _code_labels(column: Column, as_written: bool) -> Coded:
    """Make each label a state. `as_written` keeps `1.1` and `1.10` apart."""
    _check_states(column, len(column.labels))
    labels = respelled(column.labels.tolist(), column.decimal)
    if as_written and len(set(labels)) < len(labels):
        labels = column.labels.tolist()
    variable, index = _variable(column.name, [], labels, None)
    return variable, np.array([index[label] for label in labels], np.uint8)[column.codes]


def _code_numbers(column: Column, cuts: Cuts) -> Coded:
    """Make each bin a state, and each word among the numbers too."""
    wordy = np.isnan(column.numbers)
    words = column.labels[wordy].tolist()
    _check_states(column, len(cuts) + 1 + len(words))
    variable, index = _variable(column.name, bin_labels(cuts), words, cuts)
    states = bin_codes(column.numbers, cuts).astype(np.uint8)
    states[wordy] = [index[word] for word in words]
    return variable, states[column.codes]


def _cuts(values: Numbers, method: str, bins: int, target: Coded | None) -> Cuts:
    if method == "caim" and target is not None:
        variable, classes = target
        known = classes != variable.missing
        return caim_cuts(values[known], classes[known])
    return (uniform_cuts if method == "uniform" else quantile_cuts)(values, bins)


def _variable(
    name: str, bins: list[str], labels: Sequence[str], cuts: Cuts | None
) -> tuple[Variable, dict[str, int]]:
    """The variable for these bins and labels, and the state of each label."""
    states = bins + sorted(set(labels) - {MISSING, *bins}, key=natural_order)
    index = {state: code for code, state in enumerate(states)}
    if MISSING in labels:
        label = "missing"
        while label in index:
            label = f"({label})"
        index[MISSING] = len(states)
        states.append(label)
    return Variable(name, tuple(states), cuts, index.get(MISSING)), index


def _check_states(column: Column, states: int) -> None:
    if states > MAX_STATES:
        raise InputError(
            f"Column {column.name!r} has {states:,} states; the limit is {MAX_STATES}. "
            "Merge rare labels, or leave it out with --drop."
        )
