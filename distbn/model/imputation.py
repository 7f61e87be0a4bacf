"""A user's table back, with its blanks filled from a network.

The network chooses a state, and the cell is copied from a row that has that state. So it has the
column's own type and spelling, and a binned number is one that occurs. A measurement's number is
rounded as the column's others are.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from distbn.data.column import Column, Mask
from distbn.data.evidence import CodedRows
from distbn.data.labels import MISSING, label_of
from distbn.data.load import load_columns
from distbn.data.options import ReadOptions
from distbn.data.sources import Data, open_source
from distbn.data.summary import plural
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.limits import MAX_DATA_CELLS
from distbn.model.cells import (
    as_numbers,
    as_rows,
    check_whole,
    column_named,
    text_series,
    typed_frame,
    value_of,
    with_values,
)
from distbn.model.inference import Completions, Rows, blank_of, blanks_in, complete_rows
from distbn.model.model import Model
from distbn.model.predictions import read_for, row_numbers
from distbn.model.queries.measurements import original

Positions = NDArray[np.intp]

_log = logging.getLogger("distbn")


class _Gap(NamedTuple):
    """A variable with blanks to fill. Those that were split from one column share it."""

    variable: Variable
    place: int  # among the variables
    position: int  # among the columns
    column: Column
    is_answer: bool = False
    """Whether the column lists several answers, of which the variable is one."""


def impute(
    model: Model,
    data: Data,
    options: Mapping[str, Any],
    *,
    draws: int | None = None,
    strict: bool = False,
    seed: int = 0,
    as_text: bool = False,
) -> pd.DataFrame:
    """`as_text` keeps the spelling of a file's numbers, for writing them to another text file."""
    check_whole("seed", seed, 0)
    check_whole("number of draws", 1 if draws is None else draws, 1)
    data = as_rows(data)
    read, rows = read_for(model, data, options, strict)
    frame, columns, is_text = _whole_table(data, ReadOptions.check(options), draws or 1, rows.size)
    gaps = _gaps(model, read, frame, columns)
    found = _complete(model, gaps, rows, draws, seed)
    copies = []
    for draw in range(draws or 1):
        series = [each for _, each in frame.items()]
        for gap, *others in _by_column(gaps):
            rng = np.random.default_rng([seed, draw, gap.place]) if draws else None
            cells, states = series[gap.position], found.codes[:, draw, gap.place]
            if gap.is_answer:
                cells = _listed(cells, [gap, *others], read, found.codes[:, draw])
            elif gap.variable.gaussian:
                cells = _measured(cells, gap, read, states, model)
            else:
                cells = _filled(cells, gap, read, states, rng)
            series[gap.position] = cells
        copies.append(pd.concat(series, axis=1).set_axis(frame.columns, axis=1))
    _report(model, read, gaps, found, columns)
    result = pd.concat(copies)
    if is_text:
        result = _with_numbers(result, columns[0].decimal, as_text)
    return _numbered(result, draws) if draws else result


def _whole_table(
    data: Data, settings: ReadOptions, copies: int, coded_cells: int
) -> tuple[pd.DataFrame, list[Column], bool]:
    """Every row and column, as a frame and as labels, and whether the frame holds only text."""
    with open_source(data, settings) as source:
        if copies * max(source.rows * len(source.names), coded_cells) > MAX_DATA_CELLS:
            raise InputError(
                f"The filled table would have more than {MAX_DATA_CELLS:,} cells. "
                "Use fewer rows or fewer --draws."
            )
        columns = list(load_columns(source, range(len(source.names)), settings).values())
        frame = typed_frame(data)
    if frame is not None and list(map(label_of, frame.columns)) == source.names:
        return frame, columns, False
    names = source.all_names if source.names.count("") > 1 else source.names
    return pd.concat(map(text_series, columns), axis=1).set_axis(names, axis=1), columns, True


def _gaps(model: Model, read: CodedRows, frame: pd.DataFrame, columns: list[Column]) -> list[_Gap]:
    gaps = []
    for place, name in enumerate(model.dag.nodes):
        position, variable = column_named(frame, name), model.variables[name]
        if answer := variable.answer if position is None else None:
            position = column_named(frame, answer.column)
        if position is None or not read.blank[place].any():
            continue
        gap = _Gap(variable, place, position, columns[position], is_answer=bool(answer))
        # A column that the options leave out counts as blank too, but has values of its own.
        left_out = read.blank[place].all() and _has_values(gap)
        if not left_out and (variable.bins or variable.words or variable.gaussian):
            gaps.append(gap)
    return gaps


def _has_values(gap: _Gap) -> bool:
    if gap.is_answer:
        return bool(gap.column.present.any())
    if gap.variable.gaussian:
        return bool(np.isfinite(gap.column.numbers).any())
    return any(gap.variable.code(label) is not None for label in gap.column.labels.tolist())


def _by_column(gaps: Sequence[_Gap]) -> list[list[_Gap]]:
    groups = defaultdict(list)
    for gap in gaps:
        groups[gap.position].append(gap)
    return list(groups.values())


def _complete(
    model: Model, gaps: Sequence[_Gap], rows: Rows, draws: int | None, seed: int
) -> Completions:
    """A blank is never filled with the state for missing: it is given that the value is another."""
    is_value = {}
    for variable, place, *_ in gaps:
        if variable.missing is not None:
            is_value[variable.name] = 1.0 * (np.arange(len(variable.states)) != variable.missing)
            rows[rows[:, place] == variable.missing, place] = blank_of(rows)
    wanted = [gap.variable.name for gap in gaps]
    return complete_rows(model, wanted, rows, draws, seed, is_value)


def _filled(
    series: pd.Series,
    gap: _Gap,
    read: CodedRows,
    states: Rows,
    rng: np.random.Generator | None,
) -> pd.Series:
    kept, is_filled = np.flatnonzero(read.kept), read.blank[gap.place] & ~blanks_in(states)
    chosen, values = states[is_filled].astype(int), np.empty(is_filled.sum(), object)
    for state in np.unique(chosen).tolist():
        takers, donors = chosen == state, kept[read.codes[gap.place] == state]
        if len(donors):
            picked = _pick(gap.column, donors, state < len(gap.variable.bins), takers.sum(), rng)
            values[takers] = series.iloc[picked].to_numpy(object)
        else:
            value = value_of(gap.variable, state, series.iloc[kept[read.codes[gap.place] >= 0]])
            values[takers] = _in_spelling_of(series, value, gap)
    return with_values(series, kept[is_filled], values)


def _listed(series: pd.Series, gaps: Sequence[_Gap], read: CodedRows, states: Rows) -> pd.Series:
    """A multi-select column. A row that is to have none of the answers stays blank."""
    kept, places = np.flatnonzero(read.kept), [gap.place for gap in gaps]
    is_filled = read.blank[places[0]] & _has_answer(gaps, states)
    chosen, observed = states[is_filled][:, places].astype(int), read.codes[places].T
    values = np.empty(len(chosen), object)
    for combination in np.unique(chosen, axis=0):
        takers = (chosen == combination).all(axis=1)
        if len(donors := kept[(observed == combination).all(axis=1)]):
            values[takers] = series.iloc[_pick(gaps[0].column, donors, False, 1, None)].to_numpy()
        else:
            values[takers] = _joined_answers(gaps, combination.tolist())
    return with_values(series, kept[is_filled], values)


def _has_answer(gaps: Sequence[_Gap], states: Rows) -> Mask:
    """`states` is `[row, variable]`, or `[row, draw, variable]`."""
    return np.any([states[..., gap.place] == gap.variable.code("yes") for gap in gaps], axis=0)


def _joined_answers(gaps: Sequence[_Gap], states: Sequence[int]) -> str:
    ticked = (g.variable for g, s in zip(gaps, states, strict=True) if g.variable.code("yes") == s)
    answers = [each.answer for each in ticked if each.answer]
    return answers[0].separator.join(each.text for each in answers)


def _measured(
    series: pd.Series, gap: _Gap, read: CodedRows, scores: Rows, model: Model
) -> pd.Series:
    is_filled, transform = read.blank[gap.place] & ~blanks_in(scores), gap.variable.transform
    numbers = transform.to_values(scores[is_filled]) if transform else scores[is_filled]
    noise = min(model.regressions[gap.variable.name].estimate[-1].ravel())
    noise *= np.ptp(transform.to_values([-0.5, 0.5])) if transform else 1
    places = _decimals(
        gap.column.numbers[gap.column.codes[read.kept][read.codes[gap.place] >= 0]], noise
    )
    rounded = (
        numbers.tolist()
        if places is None
        else [round(each, places or None) for each in numbers.tolist()]
    )
    values = np.array([_in_spelling_of(series, each, gap) for each in rounded], object)
    return with_values(series, np.flatnonzero(read.kept)[is_filled], values)


def _decimals(numbers: NDArray[np.float64], noise: float) -> int | None:
    """Those that a column's numbers have, but enough that rounding stays small beside the noise."""
    least, known = max(0, math.ceil(-math.log10(noise))), numbers[np.isfinite(numbers)]
    exact = (places for places in range(least, least + 8) if (known.round(places) == known).all())
    return next(exact, None) if len(known) else None


def _pick(
    column: Column, donors: Positions, is_bin: bool, count: int, rng: np.random.Generator | None
) -> Positions:
    """For a bin, its median or random numbers. For a label, its commonest spelling."""
    codes = column.codes[donors]
    if not is_bin:
        return donors[[np.argmax(codes == np.bincount(codes).argmax())]]
    numbers = column.numbers[codes]
    ordered = donors[np.argsort(numbers, kind="stable")][: np.isfinite(numbers).sum() or None]
    return ordered[[(len(ordered) - 1) // 2]] if rng is None else rng.choice(ordered, count)


def _in_spelling_of(series: pd.Series, value: object, gap: _Gap) -> object:
    """A column of text gets text, even if it is blank throughout."""
    if series.dtype != "category" or series.cat.categories.dtype.kind in "iufb":
        return value
    text = label_of(value)
    return text if text in gap.variable.words else text.replace(".", gap.column.decimal)


def _with_numbers(frame: pd.DataFrame, decimal: str, as_text: bool) -> pd.DataFrame:
    """We write with commas between cells, so a decimal comma cannot stay even in text."""
    if as_text and decimal == ".":
        return frame
    series = [as_numbers(each, decimal) for _, each in frame.items()]
    return pd.concat(series, axis=1).set_axis(frame.columns, axis=1)


def _numbered(copies: pd.DataFrame, draws: int) -> pd.DataFrame:
    name = "imputation"
    while name in copies.columns:
        name += "_"
    numbers = pd.Series(np.arange(draws).repeat(len(copies) // draws) + 1, copies.index, name=name)
    return pd.concat([numbers, copies], axis=1)


def _turns_negative(gap: _Gap, found: Completions) -> bool:
    if not gap.variable.gaussian or not np.isfinite(gap.column.numbers).any():
        return False
    least = original(gap.variable, np.fmin.reduce(found.codes[..., gap.place], axis=None))
    return bool(least < 0 <= np.nanmin(gap.column.numbers))


def _report(
    model: Model, read: CodedRows, gaps: Sequence[_Gap], found: Completions, columns: list[Column]
) -> None:
    def warn(text: str, which: str) -> None:
        if which:
            _log.warning(text.format(which))

    places, positions = [gap.place for gap in gaps], {gap.position for gap in gaps}
    blank, unfilled = read.blank[places].T, blanks_in(found.codes[:, 0, places])
    cells, unanswered = 0, []
    for gap, *others in _by_column(gaps):
        filled = read.blank[gap.place] & ~blanks_in(found.codes[:, 0, gap.place])
        if gap.is_answer:
            answered = _has_answer([gap, *others], found.codes)
            unanswered += [] if answered[filled].all() else [gap.column.name]
            filled &= answered[:, 0]
        cells += int(filled.sum())
    _log.info(f"Filled {plural(cells, 'blank')} in {plural(len(positions), 'column')}.")
    warn("Left blank where a row is to have none of the answers: {}.", listing(unanswered))
    warn(
        "Not filled, since the network holds their values impossible together: rows {}.",
        row_numbers(read, np.count_nonzero(blank & unfilled, axis=1) > 0),
    )
    warn(
        ("Without a formula" if model.regressions else "Too large to solve exactly")
        + ", so filled approximately: rows {}.",
        row_numbers(read, ~found.exact),
    )
    warn(
        "Filled with no value to go by: rows {}.",
        row_numbers(read, np.logical_and(read.blank.all(axis=0), bool(gaps))),
    )
    untouched = [each for position, each in enumerate(columns) if position not in positions]
    unfilled_names = [
        each.name for each in untouched if each.name and each.holds(MISSING)[read.kept].any()
    ]
    warn("Not filled, since they are no variables of the network: {}.", listing(unfilled_names))
    warn(
        "Filled with some negative numbers, though the column has none: {}. A network learned "
        "with --rank-normal keeps closer to a column's range.",
        listing(gap.variable.name for gap in gaps if _turns_negative(gap, found)),
    )
    warn(
        "Missing is a state of {}, whose blanks were filled like the rows that have a value. "
        "A network learned with --missing em suits this better.",
        listing(gap.variable.name for gap in gaps if gap.variable.missing is not None),
    )
