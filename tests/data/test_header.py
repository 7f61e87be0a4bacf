import pandas as pd
import pytest

from distbn.data.read import read_table
from distbn.errors import InputError
from tests.data.tables import notices, read_text, survey, variable
from tests.support import as_frame, random_table

HEADERLESS = {
    "mixed": survey().to_csv(index=False, header=False),
    "labels": as_frame(random_table(0)).to_csv(index=False, header=False),
    "words": "yes,wet\nno,dry\nyes,dry\nno,wet\n" * 9,
    "bits": "0,0,1\n1,0,0\n0,1,1\n" * 9,
    "spaces": "1 ? 2.5\n2 3 3.5\n1 4 ?\n" * 9,
    "decimal commas": "1,5;2,5\n2,5;3,5\n" * 9,
}


@pytest.mark.parametrize("form", HEADERLESS)
def test_a_missing_header_is_pointed_out(form, tmp_path):
    with pytest.raises(InputError, match="--no-header"):
        read_text(tmp_path, HEADERLESS[form])
    table = read_text(tmp_path, HEADERLESS[form], no_header=True).table
    assert table.names[:2] == ("V1", "V2")
    assert table.rows == HEADERLESS[form].count("\n")


def test_default_names_follow_the_position(tmp_path):
    reading = read_text(tmp_path, "A title\na,b,c\na,b,d\n", no_header=True, drop="V1")
    assert reading.table.names == ("V2", "V3")
    assert variable(reading, "V3").states == ("c", "d")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("2019,2020,2021", "1,2,3\n3,2,1\n"),
        ("0,1,2", "0,1,1\n1,0,2\n"),
        ("bread,milk,tea", "bread,,tea\n,milk,tea\nbread,milk,\n"),
        ("# children,b,c", "1,x,x\n2,y,y\n"),
        ("a,b,c", "a,x,x\nb,y,y\n"),
        ("<script>,=1+1,my var", "a,b,c\nd,e,f\n"),
    ],
)
def test_odd_names_are_still_names(header, rows, tmp_path):
    table = read_text(tmp_path, f"{header}\n{rows * 10}").table
    assert table.names == tuple(header.split(","))
    assert table.rows == 10 * rows.count("\n")


def test_a_blank_name_does_not_make_the_header_a_title(tmp_path):
    table = read_text(tmp_path, "a,,c\n" + "x,y,z\nu,v,w\n" * 9).table
    assert (table.names, table.rows) == (("V2", "a", "c"), 18)


def test_details_above_two_columns(tmp_path):
    text = "Source,our survey\nBy,us\n\nsex,answer\n" + "m,yes\nf,no\n" * 9
    assert read_text(tmp_path, text).table.names == ("answer", "sex")


def test_a_gap_after_the_first_rows_is_no_title(tmp_path):
    text = "sex,answer\nm,yes\n\n" + "m,yes\nf,no\n" * 9
    assert read_text(tmp_path, text).table.rows == 19


def test_a_first_row_of_rare_labels_is_kept_with_a_notice(tmp_path):
    reading = read_text(tmp_path, "q1,q2\nDo you smoke?,Do you cough?\n" + "y,n\nn,y\n" * 9)
    assert reading.table.rows == 19
    assert "Do you smoke?" in notices(reading)


def test_repeated_names_are_refused_unless_dropped(tmp_path):
    text = "a,other,b,other\n" + "x,y,z,w\nu,v,w,x\n" * 9
    with pytest.raises(InputError, match="same name: 'other'"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, drop="other").table.names == ("a", "b")


def test_a_frames_names_become_text():
    assert read_table(survey().set_axis(range(6), axis=1)).table.names == tuple("012345")


def test_a_row_that_equals_numbered_names_is_data():
    frame = pd.DataFrame([[0, 1], *[[2, 3], [3, 2]] * 9])
    assert read_table(frame).table.rows == 19
