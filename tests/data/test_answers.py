"""The ways in which survey tools list several answers in a cell."""

import json
from itertools import combinations

import pandas as pd
import pytest

from distbn.data.evidence import read_rows
from tests.data.tables import notices, read_column

PLAIN = ["bus", "car", "train", "walk"]


def choices(answers):
    return [list(each) for size in (1, 2, 3) for each in combinations(answers, size)] * 3


def ticks(reading):
    table = reading.table
    pairs = zip(table.variables, table.codes, strict=True)
    return {each.answer.text: codes.tolist() for each, codes in pairs if each.answer}


def expected(answers):
    return {answer: [int(answer in each) for each in choices(answers)] for answer in answers}


@pytest.mark.parametrize(
    "join", [" ".join, "/".join, " + ".join, "\r\n".join, ", ".join, str, json.dumps]
)
def test_a_list_is_noticed_and_split(join):
    cells = list(map(join, choices(PLAIN)))
    assert "--split x" in notices(read_column(cells))
    assert ticks(read_column(cells, split="x")) == expected(PLAIN)


@pytest.mark.parametrize(
    "labels",
    [
        ["agree", "strongly agree", "disagree", "strongly disagree"],
        [f"{how} {what}".strip() for how in ("", "very", "fairly") for what in ("good", "bad")],
        ["A/A", "A/C", "C/C", "A/G", "G/G", "C/G"],
    ],
)
def test_labels_of_several_words_are_no_lists(labels):
    assert "--split" not in notices(read_column(labels * 9))


def test_parentheses_keep_an_answer_whole():
    answers = ["radio (AM, FM)", "tv", "web", "press"]
    assert ticks(read_column(list(map(",".join, choices(answers))), split="x")) == expected(answers)


def test_a_listed_answer_may_hold_the_separator_in_later_tables_too():
    answers = ["Yes, often", "Yes", "Yes, often late", "No"]
    book = {"columns": {"x": {"answers": answers}}}
    reading = read_column(list(map(", ".join, choices(answers))), codebook=book)
    assert ticks(reading) == expected(answers)
    variables = [each for each in reading.table.variables if each.answer]
    later = read_rows(pd.DataFrame({"x": ["No, Yes, often"]}), variables)
    ticked = [each.name for each, code in zip(variables, later.codes, strict=True) if code[0]]
    assert ticked == ["No", "Yes, often"]


def test_an_answer_that_a_comma_divided_gets_a_notice():
    cells = list(map(", ".join, choices(["music, dance", "tv", "web"])))
    assert "holds a comma: x ('dance', 'music')" in notices(read_column(cells, split="x"))
    assert not notices(read_column(list(map(", ".join, choices(PLAIN))), split="x"))
