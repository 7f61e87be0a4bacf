"""Reading a table against the variables of a network that is already learned."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.binning import bin_codes
from distbn.data.column import Column
from distbn.data.header import quoted
from distbn.data.labels import tidy
from distbn.data.load import check_choice, with_decimal_mark, without_na
from distbn.data.numbers import doubtful_comma, respelled
from distbn.data.options import ReadOptions, named
from distbn.data.sources import Data, open_source
from distbn.data.summary import plural, printable
from distbn.data.table import Variable
from distbn.errors import InputError, listing

UNOBSERVED = -1

_log = logging.getLogger("distbn")
# Past this many different labels, only an exact match is worth looking for.
_MOST_LOOKUPS = 2_000


def read_evidence(
    data: Data, variables: Sequence[Variable], /, *, missing_as_state: bool = False, **options: Any
) -> NDArray[np.int16]:
    """Code every row as `[variable, row]`, with -1 where a value is absent, missing or unknown.

    With `missing_as_state`, a missing value gets the variable's state for it, if there is one.
    """
    settings = ReadOptions.check(options)
    columns = _load(data, variables, settings)
    evidence = np.full((len(variables), len(next(iter(columns.values())).codes)), UNOBSERVED, "i2")
    gaps = []
    for place, variable in enumerate(variables):
        if (column := columns.get(tidy(variable.name))) is None:
            continue
        column = _prepared(column, variable, settings)
        states = _states(column, variable)
        if missing_as_state and variable.missing is not None:
            states[~column.present] = variable.missing
        evidence[place] = states[column.codes]
        if (states == UNOBSERVED).any():
            gaps.append(_describe_gaps(column, states))
    if gaps:
        _log.warning("Counted as unobserved: %s.", listing(gaps))
    return evidence


def in_states(column: Column, variable: Variable, settings: ReadOptions) -> Column:
    """The column with each value spelt as its state is. One that has no state stays as it is."""
    column = _prepared(column, variable, settings)
    if variable.cuts is not None:
        return column
    states = _states(column, variable)
    unknown = column.present & (states == UNOBSERVED)
    if unknown.any() and (states != UNOBSERVED).any():  # or the whole column is coded otherwise
        _log.warning(
            f"Counted as further states of {printable(variable.name)}, which the network lacks: "
            f"{quoted(column.labels[unknown].tolist())}."
        )
    pairs = zip(column.labels.tolist(), states.tolist(), strict=True)
    return column.relabel(
        [label if state == UNOBSERVED else variable.states[state] for label, state in pairs]
    )


def _prepared(column: Column, variable: Variable, settings: ReadOptions) -> Column:
    na = [label for label in (*settings.na, *variable.na) if label not in variable.states]
    column = without_na(column, na)
    knows_no_thousands = variable.cuts and max(map(abs, variable.cuts)) < 1000
    guessed = settings.decimal is None and column.decimal == "."
    if knows_no_thousands and guessed and (label := doubtful_comma(column.labels)):
        _log.warning(
            f"The comma of {label!r} in {printable(variable.name)} was taken to mark thousands. "
            "If it is a decimal comma, pass --decimal ,"
        )
    return column


def _load(data: Data, variables: Sequence[Variable], settings: ReadOptions) -> dict[str, Column]:
    """The columns that are variables, by name."""
    with open_source(data, settings) as source:
        wanted = {tidy(variable.name) for variable in variables}
        wanted &= set(named(settings.columns, source.names) or source.names)
        wanted -= set(named(settings.drop, source.names))
        if not wanted:
            advice = " If it has one column, pass --separator comma." * (source.separator == " ")
            raise InputError(
                f"No column of {source.title} is a variable of the network. The columns are "
                f"{quoted(source.names)}; the variables, {quoted([v.name for v in variables])}."
                f"{advice}"
            )
        positions = [position for position, name in enumerate(source.names) if name in wanted]
        check_choice(source, positions)
        columns = with_decimal_mark(source, source.load(positions), settings)
    for notice in source.notices:
        _log.warning("%s", notice)
    if not len(columns[0].codes):
        raise InputError(f"There are no rows of data in {source.title}.")
    return {column.name: column for column in columns}


def _states(column: Column, variable: Variable) -> NDArray[np.int16]:
    """The state of each of a column's labels."""
    states = np.full(len(column.labels), UNOBSERVED, np.int16)
    if variable.cuts is not None:
        numeric = ~np.isnan(column.numbers)
        states[numeric] = bin_codes(column.numbers[numeric], variable.cuts)
    pending = np.flatnonzero(column.present & (states == UNOBSERVED))
    exact = {state: code for code, state in enumerate(variable.states)}
    for place, label in zip(pending.tolist(), column.labels[pending].tolist(), strict=True):
        code = exact.get(label)
        if code is None and len(pending) <= _MOST_LOOKUPS:
            code = variable.code(respelled([label], column.decimal)[0])
        if code is not None:
            states[place] = code
    return states


def _describe_gaps(column: Column, states: NDArray[np.int16]) -> str:
    unobserved = states == UNOBSERVED
    causes = []
    if (unknown := unobserved & column.present).any():
        rows = plural(int(column.counts[unknown].sum()), "row")
        causes.append(f"{quoted(column.labels[unknown].tolist(), most=3)} never seen, in {rows}")
    if (unobserved & ~column.present).any():
        causes.append(f"missing in {plural(column.missing_count, 'row')}")
    return f"{printable(column.name)} ({'; '.join(causes)})"
