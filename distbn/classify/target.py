"""Check that a column can be the class, and drop the rows in which it is missing."""

import logging
from dataclasses import replace

import numpy as np

from distbn.data.design import kish_scaled
from distbn.data.read import Reading
from distbn.data.summary import plural, printable
from distbn.data.table import BLANK, Table
from distbn.errors import InputError, listing, unknown
from distbn.jit import Flags
from distbn.limits import MAX_ROWS_TIMES_CLASSES

_log = logging.getLogger("distbn")


def with_known_classes(reading: Reading, target: str, folds: int) -> Reading:
    """The reading without the rows whose class is missing."""
    if target not in reading.table.names:
        raise unknown("column", target, reading.table.names)
    if target in reading.table.numbers:
        raise InputError(
            f"The --target {target!r} stays a number, but a classifier needs classes. Give it "
            "--cuts, or pass --binning caim. To predict the number, use `distbn learn`."
        )
    column = reading.table.names.index(target)
    table = _without_blanks(reading.table, column)
    blanks = reading.table.cases - table.cases
    if blanks and "effective_rows" in reading.summary and table.case_weights is not None:
        table = replace(table, case_weights=kish_scaled(table.case_weights, table.row_counts))
    _require_classes(table, column)
    _check_size(table, column, folds)
    notices = _notices(table, column, blanks, folds)
    for notice in notices:
        _log.warning("%s", notice)
    summary = reading.summary.copy()
    summary["rows"] = table.cases
    if "effective_rows" in summary:
        summary["effective_rows"] = table.size
    if "interventions" in summary:
        summary["interventions"] = table.intervention_targets()
    summary["dropped_rows"] = summary["dropped_rows"] | {"no class": blanks}
    summary["notices"] = summary["notices"] + notices
    summary["columns"] = [each.copy() for each in summary["columns"]]
    for each in summary["columns"]:
        if each["name"] == target:
            each["states"] = int(table.arity[column])
    return replace(reading, table=table, summary=summary)


def _without_blanks(table: Table, column: int) -> Table:
    """Drop the rows without a class, and the state for missing, which is always the last."""
    target, classes = table.variables[column], table.codes[column]
    if target.missing is not None:
        variables = list(table.variables)
        variables[column] = replace(target, states=target.states[:-1], missing=None)
        table = replace(table, variables=tuple(variables))
    known = (classes != BLANK) & (classes != target.missing)
    return table if known.all() else table.take(np.flatnonzero(known))


def _require_classes(table: Table, column: int) -> None:
    name, classes = table.names[column], table.codes[column]
    if len(np.unique(classes)) < 2:
        raise InputError(
            f"The --target {name!r} has only one class in the {plural(table.cases, 'row')} that "
            "can be used, and needs at least two."
        )
    if len(np.unique(classes[~_set_by_experiment(table, column)])) < 2:
        raise InputError(
            f"The --target {name!r} needs at least two classes in the rows where no experiment "
            "set it, since only those are predicted. Name another, or leave out --interventions."
        )


def _check_size(table: Table, column: int, folds: int) -> None:
    """A row with a count is stored once for each fold that it is in."""
    rows, classes = int(table.row_counts.clip(max=folds).sum()), int(table.arity[column])
    if rows * classes > MAX_ROWS_TIMES_CLASSES:
        fewer = "rows" if rows == table.rows else "rows or --folds"
        raise InputError(
            f"{rows:,} rows times the {classes} classes of {table.names[column]!r} is past the "
            f"limit of {MAX_ROWS_TIMES_CLASSES:,}. Use fewer {fewer}, or merge classes."
        )


def _set_by_experiment(table: Table, column: int) -> Flags:
    return np.zeros(table.rows, bool) if table.intervened is None else table.intervened[column]


def _notices(table: Table, column: int, blanks: int, folds: int) -> list[str]:
    target, notices = table.variables[column], []
    name = printable(target.name)
    if blanks:
        notices.append(
            f"Dropped {plural(blanks, 'row')} in which the target {name} is missing. "
            "Only the other columns can have missing values."
        )
    if chosen := int(table.row_counts[_set_by_experiment(table, column)].sum()):
        notices.append(
            f"An experiment set the target {name} in {plural(chosen, 'row')}. They count for the "
            "other variables' tables, but not for the error."
        )
    if target.cuts is not None:
        notices.append(
            f"The target {name} holds measurements, so its classes are {len(target.states)} "
            "bins. --bins changes that number, and --categorical makes each value a class."
        )
    if table.cases < folds:
        notices.append(f"With fewer rows than the {folds:,} folds, each row is a fold of its own.")
    cases = np.bincount(table.codes[column], table.row_counts).astype(int)
    sizes = zip(target.states, cases.tolist(), strict=False)
    if rare := [f"{printable(state)} ({rows:,})" for state, rows in sizes if 0 < rows < folds]:
        notices.append(
            f"Classes with fewer rows than the {folds:,} folds: {listing(rare)}. They are kept, "
            "each row in a different fold. A class of one row is never seen when it is tested."
        )
    return notices
