"""Telling the header from what may stand above it: titles, comments and names of groups."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from distbn.data.layout.cells import (
    Row,
    are_distinct,
    are_numbers,
    cells_at,
    filled_places,
    is_number,
    usual_width,
)
from distbn.data.layout.subheaders import is_qualtrics, is_survey_monkey

_TITLE_ROWS = 30
_NAME_SIGN = re.compile(r"[^\W\d]\d|_|\?$")
"""What `q1`, `age_group` and `Do you smoke?` have, and few answers."""


def first_data_row(head: Sequence[Row]) -> int:
    """In a file without a header."""
    width = usual_width(head)
    return next(place for place in filled_places(head) if len(head[place]) > 1 or width == 1)


def first_variable_row(head: Sequence[Row]) -> int:
    """In a file with a variable in each row, where cells may well repeat or be blank."""
    width, filled, comments = usual_width(head), filled_places(head), comment_rows(head)
    wide = [place for place in filled if len(head[place]) >= width - 1 and any(head[place][1:])]
    # A lone `#OTU ID` above the names of the samples is no comment.
    if len(set(wide) & set(comments)) > 1:
        wide = [place for place in wide if place not in comments]
    return (wide or filled)[0]


def header_row(head: Sequence[Row]) -> int:
    """The first row that spans the table, unless it is a title and real names follow it."""
    width, filled = usual_width(head), filled_places(head)
    if width == 1:
        return filled[0]
    full = [row for row in head if len(row) == width]
    used = [position for position in range(width) if any(row[position] for row in full)]
    first = next((place for place in filled if _spans(head[place], used)), filled[0])
    for index, place in enumerate(filled[: filled.index(first) + 1]):
        rows = [head[each] for each in filled[index:]]
        if len(head[place]) == width and (is_survey_monkey(rows) or is_qualtrics(rows)):
            return place
    return _below_titles(head, first, used)


def _below_titles(head: Sequence[Row], first: int, used: Sequence[int]) -> int:
    """The row of names below `first` if there clearly is one, or else `first`."""
    later = [place for place in filled_places(head) if place > first]
    if len(comments := comment_rows(head[first:])) > 1:
        following = later[len(comments) - 1]
        if _is_full(head[following], used) and stands_out(head, following):
            return following
    doubtful = _may_be_title(head, first, used)
    for place in later[:_TITLE_ROWS]:
        if (doubtful or _follows_gap(head, place)) and _is_complete(head[place], used):
            if stands_out(head, place):
                return place
            doubtful = False
    return first


def comment_rows(head: Sequence[Row]) -> list[int]:
    """The first rows, as far as they start with `#`. None if all rows do."""
    filled = filled_places(head)
    comments = list(takewhile(lambda place: head[place][0].startswith("#"), filled))
    return comments if len(comments) < len(filled) else []


def stands_out(head: Sequence[Row], place: int) -> bool:
    """Whether a row is all new words, above columns of numbers or of repeating labels."""
    below = head[place + 1 :]
    columns = [(cell, cells_at(below, at)) for at, cell in enumerate(head[place]) if cell]
    if any(is_number(cell) or cell in cells for cell, cells in columns):
        return False
    return any(are_numbers(cells) or len(cells) > 4 * len(set(cells)) for _, cells in columns)


def _spans(row: Row, used: Sequence[int]) -> bool:
    return 2 * (sum(map(bool, row)) + (not row[0])) > len(used)


def _is_full(row: Row, used: Sequence[int]) -> bool:
    # Above row names, R leaves the cell out and pandas leaves it blank.
    names = sum(map(bool, row))
    return names == len(used) or (names == len(used) - 1 and not row[used[0]])


def _is_complete(row: Row, used: Sequence[int]) -> bool:
    return _is_full(row, used) and are_distinct(row) and not row[0].startswith("# ")


def _follows_gap(head: Sequence[Row], place: int) -> bool:
    return not any(head[place - 1]) and place + 1 < len(head) and any(head[place + 1])


def _may_be_title(head: Sequence[Row], place: int, used: Sequence[int]) -> bool:
    row = head[place]
    if row[0].startswith("# ") or not _is_full(row, used):
        return True
    if are_distinct(row):
        return False
    second, *body = [each for each in head[place + 1 :] if any(each)] or [()]
    return _names_groups(row, body) or _is_plainly_names(second, body)


def _is_plainly_names(row: Row, body: Sequence[Row]) -> bool:
    """Whether too many cells are unlike their columns for the row to be one of rare answers."""
    columns = [(cell, cells_at(body, at)) for at, cell in enumerate(row) if cell]
    above_numbers = sum(are_numbers(cells) for _, cells in columns)
    spelt_as_names = sum(
        bool(_NAME_SIGN.search(cell)) and not any(map(_NAME_SIGN.search, cells))
        for cell, cells in columns
    )
    return above_numbers > 2 or spelt_as_names > 1


def _names_groups(row: Row, body: Sequence[Row]) -> bool:
    """Whether repeats are those of `Who,Who,Views,Views`, not of a header that has a name twice."""
    runs = [len(list(run)) for name, run in groupby(row) if name]
    groups = [length for length in runs if length > 1]
    if len(runs) > len(set(row) - {""}) or 2 * sum(groups) < sum(runs):
        return False
    if len(groups) > 1 or len(runs) == 1 < groups[0] - 1:
        return True
    # A word above numbers is a name, while a word above other words may be a rare answer.
    return any(are_numbers(cells_at(body, position)) for position in range(len(row)))
