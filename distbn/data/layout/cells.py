"""Questions about the first rows of a text file or a sheet, while they are still text."""

import math
from collections import Counter
from collections.abc import Sequence

from distbn.data.labels import number_in

Row = Sequence[str]

HEAD_ROWS = 200
"""How many rows are enough to tell a file's layout."""


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row; of equally common ones, the first above 1."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def filled_places(rows: Sequence[Row]) -> list[int]:
    return [place for place, row in enumerate(rows) if any(row)]


def cells_at(rows: Sequence[Row], position: int) -> list[str]:
    """The cells of one column that are not blank."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def are_distinct(row: Row) -> bool:
    names = list(filter(None, row))
    return len(set(names)) == len(names)


def number_of(cell: str) -> float:
    """With either decimal mark. NaN for a word."""
    return number_in(cell.replace(",", "."))


def is_number(cell: str) -> bool:
    return not math.isnan(number_of(cell))


def are_numbers(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(is_number, cells))
