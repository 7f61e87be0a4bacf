"""Rows between the header and the data, as SurveyMonkey, Qualtrics and Benchpress write them.

Each function takes the rows that are not blank, from the header down.
"""

from collections.abc import Sequence

from distbn.data.layout.cells import Row, are_numbers, cells_at, is_number, number_of
from distbn.limits import MAX_STATES

_ONE_ANSWER = ("Response", "Open-Ended Response")
_RESPONDENT = ("Respondent ID", "RespondentID", "respondent_id")
_FEWEST_CELLS = 50


def count_subheaders(rows: Sequence[Row], na: Sequence[str]) -> int:
    """How many rows below the header are certainly no data."""
    if is_qualtrics(rows):
        return 2
    return int(is_survey_monkey(rows) or _counts_states(rows, na))


def is_qualtrics(rows: Sequence[Row]) -> bool:
    """The names, the questions, and a row of `{"ImportId":"QID1"}`."""
    if len(rows) < 3:
        return False
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in rows[2])


def is_survey_monkey(rows: Sequence[Row]) -> bool:
    """The questions, and a row with `Response` or the choice that each column stands for."""
    if len(rows) < 3 or not (rows[0][0] and any(rows[0][1:])) or rows[1][0]:
        return False
    names, second, *body = rows
    has_ids = names[0] in _RESPONDENT and all(row[0] for row in body)
    if has_ids and _fills_gaps(rows) and not any(map(is_number, second[:4])):
        return True
    return marks_answers(second, body)


def marks_answers(row: Row, body: Sequence[Row]) -> bool:
    """Whether it says `Response`, as SurveyMonkey's second row does, and no row below it does."""
    marked = [position for position, cell in enumerate(row) if cell in _ONE_ANSWER]
    return bool(marked) and not any(row[at] in cells_at(body, at) for at in marked)


def may_continue_names(rows: Sequence[Row]) -> bool:
    """Whether the second row names the columns that the first leaves blank, and is unlike data."""
    if len(rows) < 3 or not _fills_gaps(rows) or are_numbers(list(filter(None, rows[1]))):
        return False
    _, second, *body = rows
    columns = zip(second, *body, strict=False)
    return any(_is_out_of_place(cell, cells) for cell, *cells in columns)


def joined_names(names: Row, second: Row) -> list[str]:
    """Where a name spans several columns, each gets `name - what stands below it`."""
    parts = [*second, *[""] * len(names)]
    joined, group = list(names), ""
    for position, name in enumerate(names):
        group, following = name or group, position + 1
        spans = not name or (following < len(names) and not names[following] and parts[following])
        if group and spans and parts[position] not in ("", *_ONE_ANSWER):
            joined[position] = f"{group} - {parts[position]}"
    return joined


def _fills_gaps(rows: Sequence[Row]) -> bool:
    """Whether the header has blanks after its first cell, and the next row fills them all."""
    names, second, *body = rows
    gaps = [at for at in range(1, len(names)) if not names[at] and cells_at([second, *body], at)]
    return bool(gaps) and all(cells_at([second], at) for at in gaps)


def _is_out_of_place(cell: str, below: Sequence[str]) -> bool:
    """Whether it is the column's only blank, or a new word above labels that repeat."""
    is_word = not is_number(cell) and 2 * len(set(below)) < len(below)
    return cell not in below and (is_word or not cell)


def _counts_states(rows: Sequence[Row], na: Sequence[str]) -> bool:
    """Whether the second row gives each column's number of states, which are coded from 0."""
    if len(rows) < 3:
        return False
    _, second, *body = rows
    complete = 0
    for position, cell in enumerate(second):
        held = set(cells_at(body, position)) - set(na)
        if not (cell or held):
            continue
        if (count := number_of(cell)) not in range(1, MAX_STATES + 1):
            return False
        codes, states = set(map(number_of, held)), set(range(int(count)))
        if not codes <= states:
            return False
        complete += codes == states and 2 <= count <= len(body) / 3
    return 2 * complete > len(second) > 1 and len(body) * len(second) >= _FEWEST_CELLS
