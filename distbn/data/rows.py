"""Finding the rows of a table that are not observations."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.column import Column, Counts, Mask, quoted
from distbn.data.labels import MISSING

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)
_EDGE_ROWS = 3
_PROBE = 50


def empty_rows(columns: Sequence[Column]) -> Mask:
    empty = np.ones(len(columns[0].codes), bool)
    for column in columns:
        empty &= column.holds(MISSING)
        if not empty.any():
            break
    return empty


def incomplete_rows(columns: Sequence[Column]) -> Mask:
    incomplete = np.zeros(len(columns[0].codes), bool)
    for column in columns:
        if not column.present.all():
            incomplete |= column.holds(MISSING)
    return incomplete


def stray_rows(columns: Sequence[Column], counts: Counts, empty: Mask, notices: list[str]) -> Mask:
    """Repeated headers, units or question texts below the header, totals and footnotes."""
    stray = _repeated_headers(columns, counts)
    if stray.any():
        notices.append(f"Skipped {counts[stray].sum():,} repeats of the header.")
    rows = np.flatnonzero(~(empty | stray))
    if counts[rows].sum() <= _EDGE_ROWS:
        return stray

    def skip(row: int, what: str) -> None:
        stray[row] = True
        notices.append(f"Skipped {what}: {quoted(_cells(columns, row))}.")

    top = _first_repeated(rows, counts, _EDGE_ROWS).tolist()
    after = np.arange(top[-1], len(counts))
    below = _first_repeated(after, counts, top.count(top[-1]) + _PROBE)[top.count(top[-1]) :]
    for row in top:
        if not _is_heading(columns, row, below):
            break
        skip(row, "a second row of headings")
    for row in rows[: -_EDGE_ROWS - 1 : -1].tolist():
        above = rows[(rows < row) & ~stray[rows]]
        if not (_is_footer(columns, row) or _is_total_count(columns, row, counts, above)):
            break
        skip(row, "a total or note below the table")
    if not stray[top[0]] and _is_unlike_the_rest(columns, top[0], int(counts.sum())):
        notices.append(
            f"The first row is unlike all others: {quoted(_cells(columns, top[0]))}. "
            "It was kept; remove it if it holds headings."
        )
    return stray


def _first_repeated(rows: NDArray[np.intp], counts: Counts, most: int) -> NDArray[np.intp]:
    """The first rows, if each were repeated by its count."""
    return rows[:most].repeat(counts[rows[:most]].clip(max=most))[:most]


def _repeated_headers(columns: Sequence[Column], counts: Counts) -> Mask:
    """Rows that are the only place where the columns hold their own names."""
    named = [column for column in columns if column.name] or columns
    repeats = named[0].holds(named[0].name)
    rare = 0 < 5 * counts[repeats].sum() < counts.sum() + 5
    if rare and all(np.array_equal(each.holds(each.name), repeats) for each in named):
        return repeats
    return np.zeros_like(repeats)


def _is_heading(columns: Sequence[Column], row: int, below: NDArray[np.intp]) -> bool:
    """Whether a row has only cells found nowhere else, and words above columns of numbers."""
    filled = [column for column in columns if column.cell(row)]
    if not all(_is_alone(column, row) for column in filled):
        return False
    if any(_holds_number(column, row) for column in filled):
        return False
    codes = [each.codes[below] for each in filled]
    values = (each.numbers[c[each.present[c]]] for each, c in zip(filled, codes, strict=True))
    return any(len(numbers) and not np.isnan(numbers).any() for numbers in values)


def _is_footer(columns: Sequence[Column], row: int) -> bool:
    filled = [column for column in columns if column.cell(row)]
    if not filled or not _is_alone(filled[0], row):
        return False
    first, *others = filled
    if _TOTAL.fullmatch(first.cell(row)):
        return all(_holds_number(column, row) for column in others)
    return not others and len(columns) > 2 and first is columns[0] and " " in first.cell(row)


def _is_total_count(
    columns: Sequence[Column], row: int, counts: Counts, above: NDArray[np.intp]
) -> bool:
    """Whether a row is captioned as a total, and its count is the sum of those above it."""
    words = [c.cell(row) for c in columns if c.cell(row) and not _holds_number(c, row)]
    captioned = bool(words) and all(map(_TOTAL.fullmatch, words))
    return captioned and len(above) > 1 and counts[row] == counts[above].sum()


def _is_unlike_the_rest(columns: Sequence[Column], row: int, rows: int) -> bool:
    filled = [column for column in columns if column.cell(row)]
    repetitive = sum(5 * len(column.labels) < rows for column in filled)
    return repetitive > 1 and all(_is_alone(column, row) for column in filled)


def _holds_number(column: Column, row: int) -> bool:
    return not np.isnan(column.numbers[column.codes[row]])


def _is_alone(column: Column, row: int) -> bool:
    return column.counts[column.codes[row]] == 1


def _cells(columns: Sequence[Column], row: int) -> list[str]:
    return [cell for column in columns if (cell := column.cell(row))]
