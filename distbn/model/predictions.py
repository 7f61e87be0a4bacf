"""A prediction for every row of a table, and the evidence that moved it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from distbn.data.evidence import CodedRows, read_rows
from distbn.data.options import ReadOptions
from distbn.data.sources import Data, open_source
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model.averaged_rows import average_rows
from distbn.model.cells import as_rows, check_whole, column_named, value_of, with_values
from distbn.model.inference import RowAnswers, Rows, blank_of, blanks_in, infer_rows, row_codes
from distbn.model.model import Model, Probabilities
from distbn.model.queries.estimates import Source
from distbn.model.queries.evidence import assignment
from distbn.model.queries.measurements import original
from distbn.model.queries.question import ROUNDING

MOST_REASONS = 3
"""In the text of an explanation. The columns beside it have them all."""
_BATCH_BYTES = 1 << 26

_log = logging.getLogger("distbn")


Solve = Callable[[Rows], RowAnswers]


def predict(
    source: Source,
    data: Data,
    target: object,
    options: Mapping[str, Any],
    *,
    explain: bool = False,
    typed: bool = False,
    average: bool | None = None,
    strict: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    check_whole("seed", seed, 0)
    model, data = source.model, as_rows(data)
    variable = model.variable(target)
    read, rows = read_for(model, data, options, strict, hidden=variable.name)
    solve: Solve = partial(infer_rows, model, [variable.name], seed=seed)
    if graphs := source.averaged(average):
        solve = partial(average_rows, graphs, variable.name, seed=seed)
        _log.info(f"Averaging over the run's graphs, of which {len(graphs.graphs):,} are distinct.")
    answers = solve(rows)
    # The figure that is predicted: a mean, or the likeliest state, with the first in a tie.
    chosen = answers.probabilities.round(12).argmax(axis=1) * (not variable.gaussian)
    if (impossible := np.isnan(answers.probabilities[:, 0])).any():
        chosen[impossible] = -1
        _log.warning(
            "No prediction for rows whose values the network holds impossible together: "
            f"{row_numbers(read, impossible)}."
        )
    columns = _columns(variable, answers.probabilities, chosen, data if typed else None)
    errors = answers.errors.max(axis=1)
    if explain:
        changes, errors = _changes(solve, rows, answers, chosen)
        scales = answers.probabilities[:, 1:] if variable.gaussian else 1.0
        columns |= _explanation(
            model,
            rows,
            np.where(abs(changes) < ROUNDING * scales, 0, changes),
            scales,
            variable.gaussian,
        )
    if errors.any():
        columns["error"] = errors
        cause = "Without a formula" if model.regressions else "Too large to solve exactly"
        _log.warning(
            f"{cause}, and so sampled: rows {row_numbers(read, errors > 0)}. "
            f"The column `error` has their standard errors, up to {errors.max():.2g}."
        )
    frame = pd.DataFrame(columns, pd.RangeIndex(len(read.kept))[read.kept])
    if isinstance(data, pd.DataFrame):  # it gets a row for each of its own, if only a blank one
        return frame.reindex(range(len(data))).set_axis(data.index)
    return frame


def read_for(
    model: Model, data: Data, options: Mapping[str, Any], strict: bool, hidden: str | None = None
) -> tuple[CodedRows, Rows]:
    """The data's values of every variable but a hidden one: as read, and as `[row, variable]`."""
    names = [name for name in model.dag.nodes if name != hidden]
    variables = [model.variables[name] for name in names]
    read = read_rows(data, variables, strict=strict, expect_blanks=hidden is None, **options)
    if absent := [name for name, codes in zip(names, read.codes, strict=True) if codes.max() < 0]:
        for fault in _misspelt_columns(model, data, options, absent):
            if strict:
                raise InputError(f"{fault} Rename the column, or leave out --strict.")
            _log.warning(f"{fault} Rename the column if it is that variable.")
        _log.warning(f"Unobserved in every row: {listing(absent)}.")
    return read, row_codes(model, dict(zip(names, read.codes, strict=True)) | read.numbers)


def row_numbers(read: CodedRows, chosen: NDArray[np.bool_]) -> str:
    return listing(str(row + 1) for row in np.flatnonzero(read.kept)[chosen])


def _misspelt_columns(
    model: Model, data: Data, options: Mapping[str, Any], absent: list[str]
) -> Iterator[str]:
    with open_source(data, ReadOptions.check(options)) as source:
        unused = {name.lower(): name for name in source.names if name not in model.variables}
    for name in absent:
        if close := get_close_matches(name.lower(), unused, n=1, cutoff=0.8):
            column = unused.pop(close[0])
            yield f"Column {column!r} is not used, while the variable {name!r} has no values."


def _columns(
    variable: Variable, figures: Probabilities, states: NDArray[np.intp], typed_as: "Data | None"
) -> dict[str, Any]:
    if variable.gaussian:
        return {"prediction": figures[:, 0], "deviation": figures[:, 1]}
    labels = pd.Categorical.from_codes(states, variable.states)
    shares = zip((f"P({state})" for state in variable.states), figures.T, strict=True)
    return {
        "prediction": labels if typed_as is None else _typed(variable, states, typed_as),
        **dict(shares),
    }


def _typed(variable: Variable, states: NDArray[np.intp], data: Data) -> Any:
    """The states as the frame's own column holds them. A bin has no such value, only its label."""
    if variable.bins:
        return pd.Categorical.from_codes(states, variable.states)
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame()
    place = column_named(frame, variable.name)
    own = pd.Series([], dtype=object) if place is None else frame.iloc[:, place]
    seen = {variable.code(value): value for value in own.value_counts().index[::-1]}
    values = np.full(len(variable.states) + 1, None, object)  # the last is for no prediction
    for state in range(len(variable.words)):
        values[state] = seen[state] if state in seen else value_of(variable, state, own)
    if own.dtype == "category":
        blank = pd.Series(None, range(len(states)), own.dtype)
        rows = np.flatnonzero(pd.notna(values[states]))
        return with_values(blank, rows, values[states[rows]]).array
    return pd.Series(values[states]).infer_objects().array


def _changes(
    solve: Solve, rows: Rows, answers: RowAnswers, chosen: NDArray[np.intp]
) -> tuple[Probabilities, Probabilities]:
    """At `[row, variable]`, the chosen figure less what it is without that value.

    Also the largest standard error in each row.
    """
    changes = np.where(blanks_in(rows) | (chosen < 0)[:, None], np.nan, 0.0)
    errors, pairs = answers.errors.max(axis=1), np.argwhere(answers.read & ~np.isnan(changes))
    for start in range(0, len(pairs), size := max(1, _BATCH_BYTES // rows[0].nbytes)):
        if start:
            _log.info(f"Explained {start / len(pairs):.0%} of {len(rows):,} rows.")
        row, variable = pairs[start : start + size].T
        fewer, each, state = rows[row], np.arange(len(row)), chosen[row]
        fewer[each, variable] = blank_of(rows)
        without = solve(fewer)
        changes[row, variable] = (
            answers.probabilities[row, state] - without.probabilities[each, state]
        )
        np.maximum.at(
            errors, row, np.hypot(answers.errors[row, state], without.errors[each, state])
        )
    return changes, errors


def _explanation(
    model: Model, rows: Rows, changes: Probabilities, scales: Probabilities | float, measured: bool
) -> dict[str, Any]:
    """The largest changes of each row in words, then a column for each variable that made any."""
    names, sizes = model.dag.nodes, np.nan_to_num(abs(changes) / scales)
    largest = np.argsort(-sizes, axis=1, kind="stable")[:, :MOST_REASONS].tolist()

    def reason(row: int, place: int) -> str:
        variable, value = model.variables[names[place]], rows[row, place]
        label = (
            f"{original(variable, value):.6g}" if variable.gaussian else variable.states[int(value)]
        )
        change = format(changes[row, place], "+.3g" if measured else "+.3f")
        return f"{assignment(variable.name, label)} ({change})"

    texts = [
        "; ".join(reason(row, place) for place in places if sizes[row, place] >= 0.0005)
        for row, places in enumerate(largest)
    ]
    moved = np.flatnonzero(sizes.any(axis=0))
    return {"explanation": texts} | {f"change({names[each]})": changes[:, each] for each in moved}
