"""Reading a table against the variables of a network that is already learned."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.checks import check_choice
from distbn.data.choices import Chosen
from distbn.data.column import Column, Mask, Source, quoted
from distbn.data.labels import MISSING
from distbn.data.load import chosen_positions, clean_columns, load_columns
from distbn.data.numbers import Numbers
from distbn.data.options import ReadOptions
from distbn.data.rows.roles import Roles, role_positions
from distbn.data.rows.selection import context_positions, rows_not_data, with_margins
from distbn.data.rows.stray import empty_rows
from distbn.data.sources import Data, open_source
from distbn.data.summary import plural, printable
from distbn.data.table import BLANK, Table, Variable
from distbn.data.variables.choosing import choose_for_network
from distbn.data.variables.matching import UNOBSERVED, states_of, warn_of_doubtful_marks
from distbn.data.variables.splitting import split_columns
from distbn.declaration import flag
from distbn.errors import InputError, listing

_log = logging.getLogger("distbn")


class CodedRows(NamedTuple):
    codes: NDArray[np.int16]
    """At [variable, row], a state or UNOBSERVED. A Gaussian variable's value has the code 0."""
    blank: Mask
    """In the same shape, whether the cell is missing or its column absent."""
    kept: Mask
    """For each row of the source, whether it is among these. Units, totals and notes are not."""
    numbers: dict[str, Numbers]
    """The values of each Gaussian variable, after its transform."""


class _Loaded(NamedTuple):
    columns: dict[str, Column]
    """By the name of their variable."""
    kept: Mask
    roles: Roles | None


def read_rows(
    data: Data,
    variables: Sequence[Variable],
    /,
    *,
    strict: bool = False,
    expect_blanks: bool = False,
    missing_as_state: bool = False,
    **options: Any,
) -> CodedRows:
    """Code the rows that `learn` would take as data, and the empty ones among them.

    A value that has no state is unobserved, or with `strict` an error. With `missing_as_state`, a
    missing value gets the variable's state for it, if there is one.
    """
    settings = ReadOptions.check(options)
    with open_source(data, settings) as source:
        loaded = _load(source, variables, settings)
    if strict:
        _require_states(loaded.columns, variables)
    return _code(loaded, variables, missing_as_state, expect_blanks or settings.missing == "em")


def read_evidence(
    data: Data, variables: Sequence[Variable], /, *, missing_as_state: bool = False, **options: Any
) -> CodedRows:
    """Every row, for a caller that must answer each one."""
    settings = ReadOptions.check(options)
    with open_source(data, settings) as source:
        loaded = _load(source, variables, settings, every_row=True)
    return _code(loaded, variables, missing_as_state, settings.missing == "em")


def read_held_out(data: Data, variables: Sequence[Variable], settings: ReadOptions) -> Table:
    """Rows to test a network on, in its own states and with their weights.

    A row is left out if a value has no state, unless it is a blank that is to be estimated.
    """
    check_roles(variables, settings)
    with open_source(data, settings) as source:
        loaded = _load(source, variables, settings, with_roles=True)
    assert loaded.roles is not None
    codes, blank, kept, numbers = _code(loaded, variables, True, settings.missing == "em")
    for place, variable in enumerate(variables):
        if settings.missing == "em" or (variable.gaussian and settings.missing != "drop"):
            codes[place, blank[place] & (codes[place] == UNOBSERVED)] = BLANK
    if not (usable := (codes != UNOBSERVED).all(axis=0) & loaded.roles.unchecked.exist[kept]).any():
        raise InputError(
            f"Every row of {source.title} has a value that was never seen in training, "
            "so none can be scored."
        )
    of_source = kept.copy()
    of_source[kept] = usable
    numbers = {name: values[usable] for name, values in numbers.items()}
    return loaded.roles.design(of_source).table(variables, codes[:, usable].astype("u1"), numbers)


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


def _load(
    source: Source,
    variables: Sequence[Variable],
    settings: ReadOptions,
    with_roles: bool = False,
    every_row: bool = False,
) -> _Loaded:
    special = role_positions(source, settings) if with_roles else []
    chosen = _choose(source, variables, settings)
    positions = chosen_positions(source, chosen)
    check_choice(source, positions + special)
    context = [] if every_row else context_positions(source, positions, settings, wide=True)
    raw = load_columns(source, positions + special, settings, context)
    if not (rows := len(raw[positions[0]].codes)):
        raise InputError(f"There are no rows of data in {source.title}.")
    roles = Roles(source, raw, settings) if with_roles else None
    clean = clean_columns(source, {at: raw[at] for at in sorted({*positions, *context})}, chosen)
    kept = np.ones(rows, bool)
    if not every_row:
        counts = roles.unchecked.counts.clip(1) if roles else np.ones(rows, np.int64)
        looked_at = list(clean.values())
        empty = empty_rows(looked_at)
        kept = ~with_margins(
            rows_not_data(source, looked_at, chosen, counts, empty, settings), empty
        )
    for notice in source.notices:
        _log.warning("%s", notice)
    own = [replace(clean[at].take(kept), name=source.all_names[at]) for at in positions]
    columns = {}
    for column, choices in split_columns(own, chosen, source.all_names):
        if variable := choices.known:
            columns[variable.name] = column
            if settings.decimal is None:
                warn_of_doubtful_marks(column, variable)
    return _Loaded(columns, kept, roles)


def _choose(source: Source, variables: Sequence[Variable], settings: ReadOptions) -> Chosen:
    """Here, a label for every column's missing values does not hide a state of one."""
    chosen = choose_for_network(source, settings, variables)
    if not chosen_positions(source, chosen):
        advice = " If it has one column, pass --separator comma." if source.separator == " " else ""
        raise InputError(
            f"No column of {source.title} is a variable of the network. The columns are "
            f"{quoted(source.names)}; the variables, {quoted([v.name for v in variables])}."
            f"{advice}"
        )
    for name, choices in chosen.items():
        if choices.known and (states := set(choices.known.states).intersection(settings.na)):
            chosen[name] = replace(choices, na=tuple(na for na in choices.na if na not in states))
    return chosen


def _code(
    loaded: _Loaded, variables: Sequence[Variable], missing_as_state: bool, expect_blanks: bool
) -> CodedRows:
    shape = len(variables), int(loaded.kept.sum())
    codes, blank, gaps = np.full(shape, UNOBSERVED, np.int16), np.ones(shape, bool), []
    numbers = {each.name: np.full(shape[1], np.nan) for each in variables if each.gaussian}
    for place, variable in enumerate(variables):
        if (column := loaded.columns.get(variable.name)) is None:
            continue
        states = states_of(column, variable)
        if variable.gaussian:
            values = np.where(states == UNOBSERVED, np.nan, column.numbers)
            values = variable.transform.to_scores(values) if variable.transform else values
            numbers[variable.name] = values[column.codes]
        if missing_as_state and variable.missing is not None:
            states[~column.present] = variable.missing
        codes[place], blank[place] = states[column.codes], column.holds(MISSING)
        if (lost := (states == UNOBSERVED) & (column.present | (not expect_blanks))).any():
            gaps.append(_describe_gaps(column, lost))
    if gaps:
        _log.warning("Counted as unobserved: %s.", listing(gaps))
    return CodedRows(codes, blank, loaded.kept, numbers)


def _require_states(columns: Mapping[str, Column], variables: Sequence[Variable]) -> None:
    for variable in variables:
        if (column := columns.get(variable.name)) is None:
            continue
        if (unknown := column.present & (states_of(column, variable) == UNOBSERVED)).any():
            states = listing(map(printable, variable.states), most=20) or "finite numbers"
            raise InputError(
                f"Column {column.name!r} holds {quoted(column.labels[unknown].tolist())}, but the "
                f"network knows only: {states}. Correct them, or list them with --na."
            )


def _describe_gaps(column: Column, unobserved: Mask) -> str:
    causes = []
    if (unknown := unobserved & column.present).any():
        rows = plural(int(column.counts[unknown].sum()), "row")
        causes.append(f"{quoted(column.labels[unknown].tolist(), most=3)} never seen, in {rows}")
    if (unobserved & ~column.present).any():
        causes.append(f"missing in {plural(column.missing_count, 'row')}")
    return f"{printable(column.name)} ({'; '.join(causes)})"
