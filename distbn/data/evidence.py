"""Reading a table against the variables of a network that is already learned."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.binning import bin_codes
from distbn.data.column import Column, Mask, Source, quoted
from distbn.data.labels import MISSING, tidy
from distbn.data.load import check_choice, load_columns, without_na
from distbn.data.numbers import Numbers, doubtful_comma, respelled
from distbn.data.options import ReadOptions, named
from distbn.data.roles import Roles, role_positions
from distbn.data.sources import Data, open_source
from distbn.data.summary import plural, printable
from distbn.data.table import BLANK, Table, Variable
from distbn.declaration import flag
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
    with open_source(data, settings) as source:
        columns = _load(source, variables, [], settings)
    evidence, _ = _code(columns.values(), variables, settings, missing_as_state)
    return evidence


def read_held_out(data: Data, variables: Sequence[Variable], settings: ReadOptions) -> Table:
    """Rows to test a network on, in its own states and with their weights.

    A row is left out if a value has no state, unless it is a blank that `--missing em` allows.
    """
    check_roles(variables, settings)
    with open_source(data, settings) as source:
        columns = _load(source, variables, role_positions(source, settings), settings)
        roles = Roles(source, columns, settings)
    codes, blank = _code(columns.values(), variables, settings, missing_as_state=True)
    if settings.missing == "em":
        codes[blank & (codes == UNOBSERVED)] = BLANK
    if not (usable := (codes != UNOBSERVED).all(axis=0) & roles.unchecked.exist).any():
        raise InputError(
            f"Every row of {source.title} has a value that was never seen in training, "
            "so none can be scored."
        )
    return roles.design(usable).table(variables, codes[:, usable].astype(np.uint8))


def read_weights(data: Data, settings: ReadOptions) -> Numbers:
    """Each row's count times its weight, for a table that has a column of either."""
    with open_source(data, settings) as source:
        columns = load_columns(source, role_positions(source, settings), settings)
        roles = Roles(source, columns, settings)
    design = roles.design(np.ones(len(roles.unchecked.counts), bool))
    return design.counts.astype(np.float64) * (1 if design.weights is None else design.weights)


def check_roles(variables: Sequence[Variable], settings: ReadOptions) -> None:
    for role, name in settings.roles.items():
        if any(variable.name == name for variable in variables):
            raise InputError(
                f"Column {name!r} is a variable of the network, so it cannot be {flag(role)}. "
                f"Leave out {flag(role)}, or learn the network with it."
            )


def _code(
    columns: Iterable[Column],
    variables: Sequence[Variable],
    settings: ReadOptions,
    missing_as_state: bool,
) -> tuple[NDArray[np.int16], Mask]:
    """The evidence, and which of its cells are blank."""
    by_name = {column.name: column for column in columns}
    evidence = np.full((len(variables), len(next(iter(by_name.values())).codes)), UNOBSERVED, "i2")
    blank, gaps = np.ones(evidence.shape, bool), []
    for place, variable in enumerate(variables):
        if (column := by_name.get(tidy(variable.name))) is None:
            continue
        column = _prepared(column, variable, settings)
        states = _states(column, variable)
        if missing_as_state and variable.missing is not None:
            states[~column.present] = variable.missing
        evidence[place], blank[place] = states[column.codes], column.holds(MISSING)
        # With --missing em, blanks are expected.
        if (lost := (states == UNOBSERVED) & (column.present | (settings.missing != "em"))).any():
            gaps.append(_describe_gaps(column, lost))
    if gaps:
        _log.warning("Counted as unobserved: %s.", listing(gaps))
    return evidence, blank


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


def _load(
    source: Source, variables: Sequence[Variable], further: list[int], settings: ReadOptions
) -> dict[int, Column]:
    """The columns that are variables and those at `further` positions, by position."""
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
    check_choice(source, positions + further)
    columns = load_columns(source, positions + further, settings)
    for notice in source.notices:
        _log.warning("%s", notice)
    if not len(columns[positions[0]].codes):
        raise InputError(f"There are no rows of data in {source.title}.")
    return columns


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


def _describe_gaps(column: Column, unobserved: Mask) -> str:
    causes = []
    if (unknown := unobserved & column.present).any():
        rows = plural(int(column.counts[unknown].sum()), "row")
        causes.append(f"{quoted(column.labels[unknown].tolist(), most=3)} never seen, in {rows}")
    if (unobserved & ~column.present).any():
        causes.append(f"missing in {plural(column.missing_count, 'row')}")
    return f"{printable(column.name)} ({'; '.join(causes)})"
