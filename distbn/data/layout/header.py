"""The column names of a text file or a sheet, and where its data starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from distbn.data.column import Column, Declared, default_name, quoted
from distbn.data.layout import subheaders, titles
from distbn.data.layout.cells import (
    Row,
    are_distinct,
    are_numbers,
    cells_at,
    filled_places,
    is_number,
    number_of,
    usual_width,
)
from distbn.data.options import ReadOptions
from distbn.errors import InputError

_MOST_HEADER_COMMENTS = 30
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Head:
    """The first rows of a file, from its --header-row if it has one."""

    title: str
    rows: Sequence[Row]
    numbers: Sequence[int]
    """For each row, the --header-row that means it."""


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int
    """How many rows of the head, and perhaps beyond it, come before the data."""
    notices: list[str]
    advice: str = ""
    """What to try if the names are refused."""
    labels: dict[int, str] = field(default_factory=dict)
    """Variable labels, by position."""

    def labelled(self, column: Column, position: int) -> Column:
        label = self.labels.get(position, column.name)
        return column if label == column.name else column.declare(Declared(label))


def find_header(head: Head, settings: ReadOptions) -> Header:
    place = _first_row(head, settings)
    notices = _above_notices(head, place, settings)
    width = usual_width(head.rows)
    if settings.no_header:
        names = [default_name(position) for position in range(width)]
        return Header(names, place + (settings.skip_rows or 0), notices)
    table = [row for row in head.rows[place:] if any(row)]
    start = _data_start(head, place, settings)
    below = [row for row in head.rows[place + 1 : start] if any(row)]
    if below and settings.skip_rows is None:
        notices.append(
            f"Skipped below the header: {_quoted_rows(below)}. --skip-rows 0 keeps every row."
        )
    names, body = list(table[0]), table[1 + len(below) :]
    if _lacks_name_for_row_names(names, body):
        names.insert(0, "")
    elif settings.header_row is None and not settings.transpose:
        notices += _check_names(head, place, body, settings.na)
    names = _fitted(names, body, width)
    if settings.transpose:
        return Header(names, start, notices)
    if below:
        names = subheaders.joined_names(names, below[0])
    elif settings.skip_rows is None and subheaders.may_continue_names(table):
        notices.append(
            f"The row below the header may name the columns that have no name: "
            f"{_quoted_rows(table[1:2])}. If so, pass --skip-rows 1."
        )
    elif settings.skip_rows is None:
        notices += _kept_subheader_notices(head, place)
    questions = below[0] if below and subheaders.is_qualtrics(table) else ()
    return Header(names, start, notices, _other_header(head, place), dict(enumerate(questions)))


def _first_row(head: Head, settings: ReadOptions) -> int:
    """That of the names, or of the data if there are none."""
    if settings.header_row is not None:
        if not head.rows or not any(head.rows[0]):
            raise InputError(
                f"--header-row is {settings.header_row}, but {head.title} has nothing in that "
                "row. Rows count from 1, blank ones included."
            )
        return 0
    if not any(map(any, head.rows)):
        raise InputError(f"{head.title} is empty.")
    if settings.no_header:
        return titles.first_data_row(head.rows)
    return (titles.first_variable_row if settings.transpose else titles.header_row)(head.rows)


def _data_start(head: Head, place: int, settings: ReadOptions) -> int:
    if settings.skip_rows is not None or settings.transpose:
        return place + 1 + (settings.skip_rows or 0)
    filled = [each for each in filled_places(head.rows) if each >= place]
    count = subheaders.count_subheaders([head.rows[each] for each in filled], settings.na)
    return filled[count] + 1


def _above_notices(head: Head, place: int, settings: ReadOptions) -> list[str]:
    notices = []
    if above := [row for row in head.rows[:place] if any(row)]:
        notice = f"Skipped above the table: {_quoted_rows(above)}."
        if not settings.no_header:
            notice += f" The header is row {head.numbers[place]}; --header-row names another."
        notices.append(notice)
    comments = titles.comment_rows(head.rows)
    guessed = settings.header_row is None and not settings.no_header
    if guessed and place in comments and _is_doubtful_comment(head, place, comments[-1]):
        number = head.numbers[_next_filled(head, comments[-1])]
        notices.append(
            f"The names were taken from row {head.numbers[place]}, which starts with #. If that "
            f"is a comment and they are in row {number}, pass --header-row {number}."
        )
    return notices


def _kept_subheader_notices(head: Head, place: int) -> list[str]:
    """For an export of SurveyMonkey that was rearranged, or got further rows on top."""
    filled = [each for each in filled_places(head.rows) if each >= place]
    for names, second in pairwise(filled[:-1][:_MOST_HEADER_ROWS]):
        if subheaders.marks_answers(head.rows[second], head.rows[second + 1 :]):
            above = f"--header-row {head.numbers[names]} " if names > place else ""
            return [
                f"Row {head.numbers[second]} looks like the second row of a header: "
                f"{_quoted_rows([head.rows[second]])}. If so, pass {above}--skip-rows 1."
            ]
    return []


def _is_doubtful_comment(head: Head, place: int, last_comment: int) -> bool:
    """A lone `#id,age` above data is a header like any other."""
    if last_comment > _MOST_HEADER_COMMENTS:
        return False
    return place < last_comment or titles.stands_out(head.rows, _next_filled(head, place))


def _other_header(head: Head, place: int) -> str:
    following = _next_filled(head, place)
    if following == place or not titles.stands_out(head.rows, following):
        return ""
    number = head.numbers[following]
    return f"If the names are in row {number}, pass --header-row {number}."


def _next_filled(head: Head, place: int) -> int:
    return next((each for each in filled_places(head.rows) if each > place), place)


def _quoted_rows(rows: Sequence[Row]) -> str:
    return quoted([" ".join(filter(None, row)) for row in rows], most=3)


def _lacks_name_for_row_names(names: Row, body: Sequence[Row]) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no heading."""
    longer = [row for row in body if len(row) == len(names) + 1]
    return (
        2 * len(longer) > len(body)
        and any(row[-1] for row in longer)
        and len({row[0] for row in longer}) == len(longer)
    )


def _fitted(names: Row, body: Sequence[Row], width: int) -> list[str]:
    """The names, with as many blank ones at the end as the rows have separators there."""
    fitted = list(names)
    while len(fitted) > width and not fitted[-1]:
        fitted.pop()
    if not any(any(row[len(fitted) :]) for row in body):
        fitted += [""] * (width - len(fitted))
    return fitted


def _check_names(head: Head, place: int, body: Sequence[Row], na: Sequence[str]) -> list[str]:
    """Refuse a first row that is plainly data, and give notice of one that may be."""
    names = head.rows[place]
    given, distinct = list(filter(None, names)), are_distinct(names)
    if distinct and 5 * body.count(names) < len(body) + 5:
        body = [row for row in body if row != names]  # files joined end to end repeat the header
    votes = [_is_like(name, cells_at(body, at), na) for at, name in enumerate(names) if name]
    share = sum(votes) / len(votes)
    message = (
        f"The first row of {head.title} looks like data, not names: {quoted(given)}. If the file "
        f"has no header, pass --no-header. If these are the names, pass --header-row "
        f"{head.numbers[place]}."
    )
    if (share > 0.75 or (share > 0.5 and not distinct)) and not _are_numbered(given):
        raise InputError(message)
    return [message] if share > 0.4 else []


def _is_like(name: str, cells: Sequence[str], na: Sequence[str]) -> bool:
    """Whether a supposed name could be one more cell of its column."""
    values = [cell for cell in cells if cell not in na]
    if is_number(name) and are_numbers(values):
        if not name.isdecimal() or name in values:
            return True
        numbers = list(map(number_of, values))
        spread = max(numbers) - min(numbers)
        return min(numbers) - spread <= float(name) <= max(numbers) + spread
    # A checkbox column often holds just its own name, or nothing.
    return name in na or (name in values and len(set(values)) > 1)


def _are_numbered(names: Row) -> bool:
    """Whether the names are 0, 1, 2 and so on, as pandas writes for an array."""
    return any(set(names) == {str(n + first) for n in range(len(names))} for first in (0, 1))
