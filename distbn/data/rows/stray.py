"""Finding the rows of a table that are not observations."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

import numpy as np
from numpy.typing import NDArray

from distbn.data.column import Column, Counts, Mask, quoted
from distbn.data.labels import MISSING
from distbn.data.layout_options import LayoutOptions

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median):?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(s\.?d|std|st(d|andard)?\.? ?dev(iation)?|sem?|variance|min(imum)?|max(imum)?|n|count)[.:]?",
    re.IGNORECASE,
)
"""These may also be a person or a place, so they count only below a total."""
_TOP_ROWS = 3
_BOTTOM_ROWS = 12
_PROBE = 50
_HEADING, _FOOTER = "a second row of headings", "a total or note below the table"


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


def stray_rows(
    columns: Sequence[Column],
    counts: Counts,
    empty: Mask,
    notices: list[str],
    layout: LayoutOptions,
) -> Mask:
    """Repeated headers, units or question texts below the header, totals and footnotes."""
    stray = _repeated_headers(columns, counts)
    if stray.any():
        notices.append(f"Skipped {counts[stray].sum():,} repeats of the header.")
    rows = np.flatnonzero(~(empty | stray))
    if counts[rows].sum() <= _TOP_ROWS:
        return stray
    top = _first_repeated(rows, counts, _TOP_ROWS).tolist()
    headings = _headings(columns, counts, top) if layout.skip_rows is None else []
    stray[headings] = True
    footers = _footers(columns, counts, rows[~stray[rows]])
    stray[footers] = True
    for what, skipped in [(_HEADING, headings), (_FOOTER, footers)]:
        notices += [f"Skipped {what}: {quoted(_cells(columns, row))}." for row in skipped]
    if layout.skip_rows != 0:
        kept = [row for row in top if not stray[row]]
        notices += _odd_row_notices(columns, int(counts.sum()), kept, layout)
    return stray


def _headings(columns: Sequence[Column], counts: Counts, top: list[int]) -> list[int]:
    """Those of the `top` rows that continue the header."""
    used = top.count(top[-1])
    below = _first_repeated(np.arange(top[-1], len(counts)), counts, used + _PROBE)[used:]
    return list(takewhile(lambda row: _is_heading(columns, row, below), top))


def _footers(columns: Sequence[Column], counts: Counts, rows: NDArray[np.intp]) -> list[int]:
    """The totals and notes at the end of `rows`."""

    def is_footer(row: int) -> bool:
        return (
            _is_captioned(columns, row, _TOTAL)
            or _is_note(columns, row)
            or _is_total_count(columns, row, counts, rows[rows < row])
        )

    def may_be_footer(row: int) -> bool:
        return is_footer(row) or _is_captioned(columns, row, _STATISTIC)

    last = list(takewhile(may_be_footer, rows[1:][: -_BOTTOM_ROWS - 1 : -1].tolist()))
    return list(dropwhile(lambda row: not is_footer(row), reversed(last)))


def _odd_row_notices(
    columns: Sequence[Column], cases: int, top: list[int], layout: LayoutOptions
) -> list[str]:
    odd = list(takewhile(lambda row: _is_unlike_the_rest(columns, row, cases), top))
    if not odd:
        return []
    subject = "first row is" if len(odd) == 1 else f"first {len(odd)} rows are"
    skip = f"--skip-rows {(layout.skip_rows or 0) + odd[-1] + 1}"
    advice = "--drop that column of the file" if layout.transpose else f"pass {skip}"
    return [
        f"The {subject} unlike all others, but kept: {quoted(_cells(columns, top[0]))}. "
        f"To leave out headings in a text file or a workbook, {advice}."
    ]


def _first_repeated(rows: NDArray[np.intp], counts: Counts, most: int) -> NDArray[np.intp]:
    """The first rows, if each were repeated by its count."""
    return rows[:most].repeat(counts[rows[:most]].clip(max=most))[:most]


def _repeated_headers(columns: Sequence[Column], counts: Counts) -> Mask:
    """Rows that are the only place where the columns hold their own names."""
    named = [column for column in columns if column.name] or columns
    repeats = named[0].holds(named[0].name)
    rare = 0 < 5 * counts[repeats].sum() < counts.sum() + 5
    alike = rare and all(np.array_equal(each.holds(each.name), repeats) for each in named)
    return repeats if alike and not _may_hold_their_names(named) else np.zeros_like(repeats)


def _may_hold_their_names(columns: Sequence[Column]) -> bool:
    """As columns named 0, 1 and 2 may, or one of just `smoker` and `non-smoker`."""
    numbered = all(each.name.isdecimal() and len(each.name) < 4 for each in columns)
    return numbered or all(np.count_nonzero(each.present) <= 2 for each in columns)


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


def _is_captioned(columns: Sequence[Column], row: int, caption: re.Pattern[str]) -> bool:
    """Whether a row is such a caption, found nowhere else, and then only numbers."""
    filled = [column for column in columns if column.cell(row)]
    if not filled or not caption.fullmatch(filled[0].cell(row)):
        return False
    return _is_alone(filled[0], row) and all(_holds_number(column, row) for column in filled[1:])


def _is_note(columns: Sequence[Column], row: int) -> bool:
    """Whether a row is just a sentence, or a word like `Notes:`, in the first column."""
    first, *others = columns
    is_text = " " in first.cell(row) or first.cell(row).endswith(":")
    return is_text and len(others) > 1 and _is_alone(first, row) and not _cells(others, row)


def _is_total_count(
    columns: Sequence[Column], row: int, counts: Counts, above: NDArray[np.intp]
) -> bool:
    """Whether a row is captioned as a total, and its count is the sum of those above it."""
    words = [c.cell(row) for c in columns if c.cell(row) and not _holds_number(c, row)]
    captioned = bool(words) and all(map(_TOTAL.fullmatch, words))
    return captioned and len(above) > 1 and counts[row] == counts[above].sum()


def _is_unlike_the_rest(columns: Sequence[Column], row: int, rows: int) -> bool:
    """Whether it has a label of its own in most of the columns whose labels repeat."""
    repetitive = [each for each in columns if each.cell(row) and 5 * len(each.labels) < rows]
    alone = sum(_is_alone(column, row) for column in repetitive)
    return alone > 1 and 2 * alone > len(repetitive)


def _holds_number(column: Column, row: int) -> bool:
    return not np.isnan(column.numbers[column.codes[row]])


def _is_alone(column: Column, row: int) -> bool:
    return column.counts[column.codes[row]] == 1


def _cells(columns: Sequence[Column], row: int) -> list[str]:
    return [cell for column in columns if (cell := column.cell(row))]
