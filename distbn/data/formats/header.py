"""Finding the column names among the first rows of a text file or a sheet."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from distbn.data.column import default_name, quoted
from distbn.data.labels import number_in
from distbn.data.options import ReadOptions
from distbn.errors import InputError

Row = Sequence[str]

HEAD_ROWS = 200
"""How many rows are enough to tell a file's layout."""
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int
    """The index of the first row of data."""
    notices: list[str]


def find_header(title: str, head: Sequence[Row], settings: ReadOptions) -> Header:
    """The names in `head`, the first rows of a file, below whatever title it has."""
    if not any(map(any, head)):
        raise InputError(f"{title} is empty.")
    width = usual_width(head)
    place = _first_data_row(head, width) if settings.no_header else _header_row(head, width)
    notices = []
    if above := [" ".join(filter(None, row)) for row in head[:place] if any(row)]:
        notices.append(f"Skipped above the table: {quoted(above, most=3)}.")
    if settings.no_header:
        return Header([default_name(position) for position in range(width)], place, notices)
    names, body = list(head[place]), [row for row in head[place + 1 :] if any(row)]
    if _lacks_name_for_row_names(names, body):
        names.insert(0, "")
    else:
        notices += _check_header(title, names, body, settings.na)
    while len(names) > width and not names[-1]:
        names.pop()
    if not any(any(row[len(names) :]) for row in body):
        names += [""] * (width - len(names))
    return Header(names, place + 1, notices)


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row; of equally common ones, the first above 1."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def _first_data_row(head: Sequence[Row], width: int) -> int:
    return next(
        place for place, row in enumerate(head) if any(row) and (len(row) > 1 or width == 1)
    )


def _header_row(head: Sequence[Row], width: int) -> int:
    """The first row that spans the table, unless it is a title and real names follow it."""
    full = [row for row in head if len(row) == width]
    used = [position for position in range(width) if any(row[position] for row in full)]

    def spans(row: Row) -> bool:
        return 2 * (sum(map(bool, row)) + (not row[0])) > len(used)

    def complete(row: Row) -> bool:
        # Above row names, R leaves the cell out and pandas leaves it blank.
        names = list(filter(None, row))
        enough = len(names) == len(used) or (len(names) == len(used) - 1 and not row[used[0]])
        return enough and len(set(names)) == len(names) and not row[0].startswith("# ")

    filled = [place for place, row in enumerate(head) if any(row)]
    if width == 1:
        return filled[0]
    first = next((place for place in filled if spans(head[place])), filled[0])
    doubtful = not complete(head[first])
    for place in [place for place in filled if place > first][:_TITLE_ROWS]:
        row, below = head[place], head[place + 1 :]
        after_gap = not any(head[place - 1]) and bool(below) and any(below[0])
        if (doubtful or after_gap) and complete(row):
            if _stands_out(row, below):
                return place
            doubtful = False
    return first


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row is all new words, above columns of numbers or of repeating labels."""
    columns = [(cell, _cells(below, position)) for position, cell in enumerate(row) if cell]
    if any(_is_number(cell) or cell in cells for cell, cells in columns):
        return False
    return any(_are_numbers(cells) or len(cells) > 4 * len(set(cells)) for _, cells in columns)


def _lacks_name_for_row_names(names: Row, body: Sequence[Row]) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no heading."""
    longer = [row for row in body if len(row) == len(names) + 1]
    return (
        2 * len(longer) > len(body)
        and any(row[-1] for row in longer)
        and len({row[0] for row in longer}) == len(longer)
    )


def _check_header(title: str, names: Row, body: Sequence[Row], na: Sequence[str]) -> list[str]:
    """Refuse a first row that is plainly data, and give notice of one that may be."""
    given = list(filter(None, names))
    distinct = len(set(given)) == len(given)
    if distinct and 5 * body.count(names) < len(body) + 5:
        body = [row for row in body if row != names]  # files joined end to end repeat the header
    votes = [
        _is_like(name, _cells(body, position), na) for position, name in enumerate(names) if name
    ]
    share = sum(votes) / len(votes)
    problem = f"The first row of {title} looks like data, not names: {quoted(given)}."
    advice = "If the file has no header, pass --no-header."
    if (share > 0.75 or (share > 0.5 and not distinct)) and not _are_numbered(given):
        raise InputError(f"{problem} {advice} Otherwise, rename the columns.")
    return [f"{problem} {advice}"] if share > 0.4 else []


def _is_like(name: str, cells: Sequence[str], na: Sequence[str]) -> bool:
    """Whether a supposed name could be one more cell of its column."""
    values = [cell for cell in cells if cell not in na]
    if _is_number(name) and _are_numbers(values):
        if not name.isdecimal() or name in values:
            return True
        numbers = [_number(value) for value in values]
        spread = max(numbers) - min(numbers)
        return min(numbers) - spread <= float(name) <= max(numbers) + spread
    # A checkbox column often holds just its own name, or nothing.
    return name in na or (name in values and len(set(values)) > 1)


def _are_numbered(names: Row) -> bool:
    """Whether the names are 0, 1, 2 and so on, as pandas writes for an array."""
    return any(set(names) == {str(n + first) for n in range(len(names))} for first in (0, 1))


def _cells(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _number(cell: str) -> float:
    return number_in(cell.replace(",", "."))


def _is_number(cell: str) -> bool:
    return not math.isnan(_number(cell))


def _are_numbers(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_is_number, cells))
