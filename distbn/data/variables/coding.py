"""From planned columns to variables and their codes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.data.bins.binning import bin_labels, is_bin_label
from distbn.data.choices import DEFAULT_NA, Cuts, Kind
from distbn.data.codebook import mistake
from distbn.data.column import Counts, quoted
from distbn.data.design import Design
from distbn.data.labels import MISSING
from distbn.data.numbers import Numbers
from distbn.data.options import ReadOptions
from distbn.data.table import BLANK, Table, Variable
from distbn.data.variables.cutting import choose_cuts, label_bins
from distbn.data.variables.gaussian import check_numbers, gaussian_variable
from distbn.data.variables.plan import Plan
from distbn.data.variables.states import in_order
from distbn.errors import InputError
from distbn.limits import MAX_STATES

Coded = tuple[Variable, NDArray[np.uint8]]


def code_table(
    plans: Sequence[Plan], settings: ReadOptions, design: Design, training: Counts | None = None
) -> Table:
    """With `training`, bins and transforms are made from just so many cases of each row."""
    check_numbers(plans)
    weights = _weights(design.repeats if training is None else training, design.case_weights)
    cuts = choose_cuts(plans, settings.target, weights, anew=training is not None)
    variables, numbers = [], {}
    codes = np.empty((len(plans), len(plans[0].column.codes)), np.uint8)
    for place, plan in enumerate(sorted(plans, key=lambda plan: plan.column.name)):
        name = plan.column.name
        if plan.kind is Kind.GAUSSIAN:
            variable, numbers[name] = gaussian_variable(plan, weights)
            codes[place] = np.where(np.isnan(numbers[name]), BLANK, 0)
        else:
            variable, codes[place] = _code(plan, cuts.get(name))
        variables.append(_described(variable, plan))
    return design.table(variables, codes, numbers)


def _weights(counts: Counts | None, case_weights: Numbers | None) -> Numbers | None:
    if counts is None:
        return case_weights
    return counts.astype(np.float64) if case_weights is None else counts * case_weights


def _code(plan: Plan, cuts: Cuts | None) -> Coded:
    """Make each bin a state, and each label that is in no bin."""
    column = plan.column
    if cuts is None:
        states, bins = np.full(len(column.labels), BLANK, np.uint8), []
    else:
        states, bins = label_bins(plan, cuts), _bin_names(plan, cuts)
    wordy = np.flatnonzero(states == BLANK)
    words = plan.labels if cuts is None else column.labels[wordy].tolist()
    variable, index = _variable(plan, bins, words, cuts)
    states[wordy] = [index[word] for word in words]
    return variable, states[column.codes]


def _bin_names(plan: Plan, cuts: Cuts) -> list[str]:
    choices = plan.choices
    if choices.known:
        return list(choices.known.bins)
    labels, name = bin_labels(cuts), plan.column.name
    names = [choices.rename.get(label, label) for label in labels]
    if len(set(names)) < len(names):
        raise mistake(name, "rename", "To merge bins, take their edge out of `cuts`.")
    if lost := [old for old in choices.unused_names if old not in labels and is_bin_label(old)]:
        raise mistake(name, "rename", f"There is no bin {lost[0]!r}, only {quoted(labels, 10)}.")
    return names


def _variable(
    plan: Plan, bins: list[str], labels: Sequence[str], cuts: Cuts | None
) -> tuple[Variable, dict[str, int]]:
    """The variable for these bins and labels, and the code of each label."""
    known = plan.choices.known
    unseen = plan.choices.states if known else ()
    words = {*labels, *unseen} - {MISSING, *bins}
    has_missing = MISSING in labels and plan.missing != "em"
    _check_states(plan.column.name, len(bins) + len(words) + has_missing)
    states = bins + in_order(words, plan.order)
    index = {state: code for code, state in enumerate(states)}
    missing = None
    if plan.missing == "em":
        index[MISSING] = BLANK if len(states) > 1 else 0  # one state leaves nothing to estimate
    elif has_missing:
        label = "missing"
        while label in index:
            label = f"({label})"
        index[MISSING] = missing = len(states)
        states.append(label)
    ordered = not words.isdisjoint(plan.order)
    return Variable(plan.column.name, tuple(states), cuts, missing, ordered=ordered), index


def _described(variable: Variable, plan: Plan) -> Variable:
    """With what a later table must be read by, and the label."""
    choices = plan.choices
    return replace(
        variable,
        na=tuple(label for label in choices.na if label not in DEFAULT_NA),
        label=choices.label or plan.column.declared.label or (choices.known or variable).label,
        renamed=tuple(choices.rename.items()),
        answer=choices.answer,
    )


def _check_states(name: str, states: int) -> None:
    if states > MAX_STATES:
        raise InputError(
            f"Column {name!r} has {states:,} states; the limit is {MAX_STATES}. "
            "Merge rare labels with `rename` in a codebook, or leave it out with --drop."
        )
