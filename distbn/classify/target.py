"""Check that a column can be the class, and drop the rows in which it is missing."""

import logging
from dataclasses import replace

import numpy as np

from distbn.data.read import Reading
from distbn.data.summary import plural, printable
from distbn.data.table import Table
from distbn.errors import InputError, listing, unknown
from distbn.limits import MAX_ROWS_TIMES_CLASSES

_log = logging.getLogger("distbn")


def with_known_classes(reading: Reading, target: str, folds: int) -> Reading:
    """The reading without the rows whose class is missing."""
    if target not in reading.table.names:
        raise unknown("column", target, reading.table.names)
    column = reading.table.names.index(target)
    table = _without_blanks(reading.table, column)
    blanks = reading.table.rows - table.rows
    _require_classes(table, column)
    notices = _notices(table, column, blanks, folds)
    for notice in notices:
        _log.warning("%s", notice)
    summary = reading.summary.copy()
    summary["rows"] = table.rows
    summary["dropped_rows"] = summary["dropped_rows"] | {"no class": blanks}
    summary["notices"] = summary["notices"] + notices
    summary["columns"] = [each.copy() for each in summary["columns"]]
    for each in summary["columns"]:
        if each["name"] == target:
            each["states"] = int(table.arity[column])
    return replace(reading, table=table, summary=summary)


def _without_blanks(table: Table, column: int) -> Table:
    """Drop the rows without a class, and the state for missing, which is always the last."""
    target = table.variables[column]
    if target.missing is None:
        return table
    variables = list(table.variables)
    variables[column] = replace(target, states=target.states[:-1], missing=None)
    return Table(tuple(variables), table.codes[:, table.codes[column] != target.missing])


def _require_classes(table: Table, column: int) -> None:
    name, classes = table.names[column], int(table.arity[column])
    if np.count_nonzero(np.bincount(table.codes[column])) < 2:
        raise InputError(
            f"The --target {name!r} has only one class in the {plural(table.rows, 'row')} that "
            "can be used, and needs at least two."
        )
    if table.rows * classes > MAX_ROWS_TIMES_CLASSES:
        raise InputError(
            f"{table.rows:,} rows times the {classes} classes of {name!r} is past the limit of "
            f"{MAX_ROWS_TIMES_CLASSES:,}. Use fewer rows, or merge classes."
        )


def _notices(table: Table, column: int, blanks: int, folds: int) -> list[str]:
    target, notices = table.variables[column], []
    name = printable(target.name)
    if blanks:
        notices.append(
            f"Dropped {plural(blanks, 'row')} in which the target {name} is missing. "
            "Only the other columns can have missing as a state."
        )
    if target.cuts is not None:
        notices.append(
            f"The target {name} holds measurements, so its classes are {len(target.states)} "
            "bins. --bins changes that number, and --categorical makes each value a class."
        )
    if table.rows < folds:
        notices.append(f"With fewer rows than the {folds:,} folds, each row is a fold of its own.")
    sizes = zip(target.states, np.bincount(table.codes[column]).tolist(), strict=False)
    if rare := [f"{printable(state)} ({rows:,})" for state, rows in sizes if 0 < rows < folds]:
        notices.append(
            f"Classes with fewer rows than the {folds:,} folds: {listing(rare)}. They are kept, "
            "each row in a different fold. A class of one row is never seen when it is tested."
        )
    return notices
