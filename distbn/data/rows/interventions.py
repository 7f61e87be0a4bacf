"""The column that says which variables an experiment set in each row."""

from collections.abc import Collection, Sequence

import numpy as np

from distbn.data.column import Column, Mask, Source, quoted
from distbn.data.labels import tidy
from distbn.data.numbers import lone_number
from distbn.errors import InputError, unknown


def intervened_rows(
    column: Column, rows: Mask, source: Source, na: Collection[str], weights: Collection[str]
) -> dict[str, Mask]:
    """For each column that was set, the rows in which it was. Only `rows` are looked at."""
    others = other_columns(source, column.name)
    # A number that means missing elsewhere, such as 9, is a position here.
    blanks = {label for label in (*na, "NaN", "nan") if np.isnan(lone_number(label))} - set(others)
    labels: dict[str, list[int]] = {}
    codes, firsts = np.unique(column.codes[rows], return_index=True)
    for code in codes[np.argsort(firsts)].tolist():
        if column.labels[code] in blanks:
            continue
        try:
            for name in targets_in(column.labels[code], others):
                if name in weights:
                    raise InputError(f"That is the column {name!r}, which is no variable.")
                labels.setdefault(name, []).append(code)
        except InputError as error:
            row = int(np.argmax(rows & (column.codes == code)))
            raise InputError(
                f"The intervention in column {column.name!r} is {quoted([column.cell(row)])} in "
                f"{source.locate(row)}. {error}"
            ) from None
    return {name: np.isin(column.codes, each) for name, each in labels.items()}


def other_columns(source: Source, name: str) -> list[str]:
    """Those that a position counts. Row names are no column to R or pandas, which write them."""
    return [each for each in source.all_names[not source.names[0] :] if each != name]


def targets_in(cell: str, columns: Sequence[str]) -> list[str]:
    """The columns that a cell names, or whose positions it gives."""
    parts = [cell] if cell in columns else filter(None, map(tidy, cell.split(";")))
    return [name for part in parts if (name := _target(part, columns))]


def _target(text: str, columns: Sequence[str]) -> str | None:
    number = lone_number(text)
    if number.is_integer() and 0 <= number <= len(columns):
        name = columns[int(number) - 1] if number else None
        if text in columns and text != name:
            raise InputError(
                f"{text} may be a position or a column's name. Give the columns names that are "
                "not numbers."
            )
        return name
    if text in columns:
        return text
    if np.isnan(number):
        raise InputError(
            f"{unknown('column', text, columns)} Put ; between names, and leave the cell blank "
            "if nothing was set."
        )
    raise InputError(
        f"A position among the other columns is a whole number from 1 to {len(columns):,}, "
        "and 0 means that nothing was set."
    )
