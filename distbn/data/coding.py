"""From columns to variables and their codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.data.binning import Cuts, bin_codes, bin_labels, caim_cuts, quantile_cuts, uniform_cuts
from distbn.data.column import Counts
from distbn.data.design import Design
from distbn.data.labels import MISSING, natural_order
from distbn.data.numbers import Numbers, respelled
from distbn.data.options import DEFAULT_NA, ReadOptions
from distbn.data.plan import Plan
from distbn.data.table import BLANK, Table, Variable
from distbn.errors import InputError
from distbn.limits import MAX_STATES

Coded = tuple[Variable, NDArray[np.uint8]]


def code_table(
    plans: Sequence[Plan],
    settings: ReadOptions,
    known_cuts: Mapping[str, Cuts],
    design: Design,
    training: Counts | None = None,
) -> Table:
    """With `training`, the bins are cut on just so many cases of each row."""
    weights = _weights(design.repeats if training is None else training, design.case_weights)

    def code(plan: Plan, target: Coded | None) -> Coded:
        if plan.binning is None:
            return _code_labels(plan)
        cuts = known_cuts.get(plan.column.name)
        return _code_numbers(
            plan, _cuts(plan, settings.bins, target, weights) if cuts is None else cuts
        )

    target = next((code(plan, None) for plan in plans if plan.column.name == settings.target), None)
    na = tuple(label for label in settings.na if label not in DEFAULT_NA)
    variables = []
    codes = np.empty((len(plans), len(plans[0].column.codes)), np.uint8)
    for place, plan in enumerate(sorted(plans, key=lambda plan: plan.column.name)):
        variable, codes[place] = code(plan, target)
        variables.append(replace(variable, na=na))
    return design.table(variables, codes)


def _weights(counts: Counts | None, case_weights: Numbers | None) -> Numbers | None:
    if counts is None:
        return case_weights
    return counts.astype(np.float64) if case_weights is None else counts * case_weights


def _code_labels(plan: Plan) -> Coded:
    """Make each label a state. If the user asked for that, `1.1` and `1.10` stay apart."""
    column = plan.column
    _check_states(plan, int(column.present.sum()))
    labels = respelled(column.labels.tolist(), column.decimal)
    if plan.asked_for and len(set(labels)) < len(labels):
        labels = column.labels.tolist()
    variable, index = _variable(plan, [], labels, None)
    return variable, np.array([index[label] for label in labels], np.uint8)[column.codes]


def _code_numbers(plan: Plan, cuts: Cuts) -> Coded:
    """Make each bin a state, and each word among the numbers too."""
    column = plan.column
    wordy = np.isnan(column.numbers)
    words = column.labels[wordy].tolist()
    _check_states(plan, len(cuts) + 1 + int((wordy & column.present).sum()))
    variable, index = _variable(plan, bin_labels(cuts), words, cuts)
    states = bin_codes(column.numbers, cuts).astype(np.uint8)
    states[wordy] = [index[word] for word in words]
    return variable, states[column.codes]


def _cuts(plan: Plan, bins: int, target: Coded | None, weights: Numbers | None) -> Cuts:
    values = plan.column.numbers[plan.column.codes]
    if weights is not None:
        values[weights == 0] = np.nan
    if plan.binning == "caim" and target is not None:
        variable, classes = target
        values[(classes == variable.missing) | (classes == BLANK)] = np.nan
        return caim_cuts(values, classes, weights)
    if plan.binning == "uniform":
        return uniform_cuts(values, bins)
    return quantile_cuts(values, bins, weights)


def _variable(
    plan: Plan, bins: list[str], labels: Sequence[str], cuts: Cuts | None
) -> tuple[Variable, dict[str, int]]:
    """The variable for these bins and labels, and the code of each label."""
    states = bins + sorted(set(labels) - {MISSING, *bins}, key=natural_order)
    index = {state: code for code, state in enumerate(states)}
    missing = None
    if plan.missing == "em":
        index[MISSING] = BLANK if len(states) > 1 else 0  # one state leaves nothing to estimate
    elif MISSING in labels:
        label = "missing"
        while label in index:
            label = f"({label})"
        index[MISSING] = missing = len(states)
        states.append(label)
    return Variable(plan.column.name, tuple(states), cuts, missing), index


def _check_states(plan: Plan, values: int) -> None:
    column = plan.column
    states = values + (plan.missing != "em" and not column.present.all())
    if states > MAX_STATES:
        raise InputError(
            f"Column {column.name!r} has {states:,} states; the limit is {MAX_STATES}. "
            "Merge rare labels, or leave it out with --drop."
        )
