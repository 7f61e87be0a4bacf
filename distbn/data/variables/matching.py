"""Matching a column's labels to the states of a network's variable."""

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.data.bins.binning import bin_codes
from distbn.data.bins.censoring import bounds_in, divided
from distbn.data.choices import Choices
from distbn.data.column import Column, quoted
from distbn.data.numbers import doubtful_comma, doubtful_point, respelled
from distbn.data.summary import printable
from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.limits import MAX_STATES

UNOBSERVED = -1
IF_BINS = (
    "If those are bins, the file lacks their edges: give the run's folder, or an export as .json "
    "or .xmlbif."
)

_log = logging.getLogger("distbn")
# Past this many different labels, only an exact match is worth looking for.
_MOST_LOOKUPS = 2_000
_OTHER_TRUTH = {"1": True, "0": False, "True": 1, "False": 0}
"""pandas turns booleans into 0 and 1, and back, as columns are mixed."""


def states_of(column: Column, variable: Variable) -> NDArray[np.int16]:
    """The state of each of a column's labels. A Gaussian variable's numbers have the code 0."""
    if variable.gaussian:
        return np.where(np.isfinite(column.numbers), 0, UNOBSERVED).astype(np.int16)
    states = np.full(len(column.labels), UNOBSERVED, np.int16)
    if variable.cuts is not None:
        numeric = ~np.isnan(column.numbers)
        states[numeric] = bin_codes(column.numbers[numeric], variable.cuts)
        for place, bound in bounds_in(column, variable.states).items():
            if len(bins := bound.bins(variable.cuts)) == 1:
                states[place] = bins[0]
    pending = np.flatnonzero(column.present & (states == UNOBSERVED))
    exact = {state: code for code, state in enumerate(variable.states)}
    plain = replace(variable, renamed=())  # the column is renamed already
    # The network may be from a copy that has the codes. Among bins, that of `refused` is no amount.
    texts = {} if variable.bins else column.declared.value_labels
    coded_as = {text: code for code, text in texts.items()}
    for place, label in zip(pending.tolist(), column.labels[pending].tolist(), strict=True):
        code = exact.get(label)
        if code is None and len(pending) <= _MOST_LOOKUPS:
            code = plain.code(respelled([label], column.decimal)[0])
        if code is None and label in coded_as:
            code = plain.code(coded_as[label])
        if code is None and label in _OTHER_TRUTH and _is_boolean(variable):
            code = plain.code(_OTHER_TRUTH[label])
        if code is not None:
            states[place] = code
    return states


def in_states(column: Column, choices: Choices) -> tuple[Column, Choices]:
    """The column with each value spelt as its state is. One that has no state stays as it is.

    If none has one, the whole column is coded otherwise, and the choices forget the states.
    """
    variable = choices.known
    assert variable is not None
    if variable.gaussian:
        return column, choices
    if variable.cuts is not None:
        return _without_divided(column, variable), choices
    states = states_of(column, variable)
    if (states == UNOBSERVED).all():
        if column.present.sum() > MAX_STATES:
            raise InputError(
                f"No value of {variable.name!r} is a state that the network has for it: "
                f"{quoted(variable.states)}. {IF_BINS}"
            )
        return column, replace(choices, states=())
    if (unknown := column.present & (states == UNOBSERVED)).any():
        _log.warning(
            f"Counted as further states of {printable(variable.name)}, which the network lacks: "
            f"{quoted(column.labels[unknown].tolist())}."
        )
    pairs = zip(column.labels.tolist(), states.tolist(), strict=True)
    labels = [label if state == UNOBSERVED else variable.states[state] for label, state in pairs]
    return column.relabel(labels), choices


def warn_of_doubtful_marks(column: Column, variable: Variable) -> None:
    """For a table whose decimal mark was guessed: the edges show what size the numbers have."""
    if not variable.cuts or column.decimal != ".":
        return
    name, has_thousands = printable(variable.name), max(map(abs, variable.cuts)) >= 1000
    if not has_thousands and (label := doubtful_comma(column.labels)):
        _log.warning(
            f"The comma of {label!r} in {name} was taken to mark thousands. "
            "If it is a decimal comma, pass --decimal ,"
        )
    if has_thousands and (label := doubtful_point(column.labels)):
        _log.warning(
            f"The point of {label!r} in {name} was taken as decimal. "
            "If it marks thousands, pass --decimal ,"
        )


def _is_boolean(variable: Variable) -> bool:
    words = {word.lower() for word in variable.words}
    return not variable.bins and (words <= {"0", "1"} or words <= {"false", "true"})


def _without_divided(column: Column, variable: Variable) -> Column:
    if not (places := divided(bounds_in(column, variable.states), variable.cuts or ())):
        return column
    _log.warning(
        f"Counted as missing in {printable(variable.name)}, since more than one bin could hold "
        f"them: {quoted(column.labels[places].tolist())}."
    )
    return column.blank(np.isin(np.arange(len(column.labels)), places))
