import numpy as np
import pandas as pd
import pytest

from distbn import InputError
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.data.stacking import read_tables
from distbn.data.summary import describe
from tests.data.tables import notices, read_text
from tests.support import reference_file


def experiment(cells):
    values = np.resize(["low", "high"], len(cells))
    return pd.DataFrame({"c": values, "set": cells, "a": values, "b;c": values, "none": None})


def targets(table):
    return [[table.names[each] for each in np.flatnonzero(row)] for row in table.intervened.T]


def test_a_cell_holds_names_or_a_position():
    cells = ["a", " c ; a;", "b;c", 1, "2.0", 0, None, "NA", "none", 4]
    reading = read_table(experiment(cells), interventions="set", na="NA,1")
    assert targets(reading.table) == [["a"], ["a", "c"], ["b;c"], ["c"], ["a"], *[[]] * 5]
    assert reading.summary["interventions"] == [["a"], ["a", "c"], ["b;c"], ["c"]]
    assert "Set by experiment, as set says: a, b;c, c." in describe(reading.summary)


def test_positions_count_columns_that_are_left_out_but_not_row_names(tmp_path):
    text = experiment([1, 2, 3, 0]).to_csv()
    table = read_text(tmp_path, text, interventions="set", drop="c").table
    assert targets(table) == [[], ["a"], ["b;c"], []]


def test_without_any_the_table_is_the_plain_one():
    frame = experiment([0, None, "c", 0])
    table = read_table(frame, interventions="set", drop="c").table
    assert table.intervened is None
    assert table.fingerprint() == read_table(frame, drop="c,set").table.fingerprint()


def test_they_stay_with_their_rows():
    frame = experiment(["a", "c", "a", 0]).assign(a=["x", "y", None, "y"])
    settings = ReadOptions.check({"interventions": "set", "missing": "drop"})
    table = read_tables([frame, experiment([0, "b;c"])], settings).table
    assert targets(table) == [["a"], ["c"], [], [], ["b;c"]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("a;C", "Did you mean 'c'"),
        ("a,c", "Put ; between names"),
        ("set", "Unknown column 'set'"),
        ("7", "from 1 to 6"),
        ("-1", "from 1 to 6"),
        ("1.5", "from 1 to 6"),
        ("n", "'n', which is no variable"),
        ("3", "may be a position or a column's name"),
    ],
)
def test_an_unknown_target_is_refused_with_its_line(cell, message, tmp_path):
    text = experiment(["a", "", cell, "zzz"]).assign(n=2, **{"3": "x"}).to_csv(index=False)
    with pytest.raises(InputError, match=f"'set' is '{cell}' in line 4 of .*{message}"):
        read_text(tmp_path, text, interventions="set", counts="n")


def test_a_variable_that_is_always_set_gets_a_notice():
    reading = read_table(experiment(["a", "a;c"]), interventions="set")
    assert "in every row, so the data cannot show their causes: a." in notices(reading)


def test_the_experiments_of_sachs():
    path = reference_file("messy/sachs.interventional.txt")
    frame, table = pd.read_csv(path, sep="\t"), read_table(path, interventions="INT").table
    assert targets(table) == [[frame.columns[place - 1]] if place else [] for place in frame.INT]
