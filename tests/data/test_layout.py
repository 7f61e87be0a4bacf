"""Headers as survey tools write them, and the options that say where a table is."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from distbn.data.load import load_observations
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.declaration import flag
from distbn.errors import InputError
from tests.data.tables import notices, read_text, survey, variable

SURVEY = survey()
NAMES, *ROWS = csv.reader(io.StringIO(SURVEY.to_csv(index=False)))
CLEAN = read_table(SURVEY).table.fingerprint()


@pytest.fixture(params=["csv", "tsv", "xlsx"])
def save(request, tmp_path):
    def write(rows):
        path = tmp_path / f"data.{request.param}"
        if request.param == "xlsx":
            book = openpyxl.Workbook(write_only=True)
            sheet = book.create_sheet()
            for row in rows:
                sheet.append([cell or None for cell in row])
            book.save(path)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file, delimiter="," if request.param == "csv" else "\t").writerows(rows)
        return path

    return write


def answers(*choices, rows=60):
    rng = np.random.default_rng(1)
    return [[str(rng.choice(each)) for each in choices] for _ in range(rows)]


def states(reading):
    return {each.name: each.states for each in reading.table.variables}


def test_the_header_row_and_the_rows_below_it(save):
    above = [[], ["A title"], list("uvwxyz"), list("123456")]
    below = [["two\nlines", "2", "3", "4", "5", "6"], [], ROWS[0]]
    reading = read_table(save([*above, NAMES, *below, *ROWS]), header_row=5, skip_rows=3)
    assert (reading.table.fingerprint(), notices(reading)) == (CLEAN, "")


def test_both_may_lie_far_down(save):
    path = save([*[["a note; of sorts"]] * 300, NAMES, *[list("123456")] * 300, *ROWS])
    assert read_table(path, header_row=301, skip_rows=300).table.fingerprint() == CLEAN


def test_the_notice_of_a_title_gives_the_number_that_the_option_takes(save):
    path = save([[], ["A title"], [], NAMES, *ROWS])
    assert "The header is row 4;" in notices(read_table(path))
    assert read_table(path, header_row=4).table.fingerprint() == CLEAN


def test_without_a_header_rows_are_skipped_from_the_top(save):
    assert read_table(save([NAMES, *ROWS]), no_header=True, skip_rows=3).table.rows == len(ROWS) - 2


def test_errors_count_the_skipped_rows(save):
    path = save([["Title"], ["a", "b", "n"], ["-", "-", "-"], ["x", "y", "1"], ["y", "x", "-2"]])
    with pytest.raises(InputError, match=r"in (line|row) 5 of"):
        read_table(path, header_row=2, skip_rows=1, counts="n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header_row": 0}, "--header-row should be greater than or equal to 1"),
        ({"header_row": 1}, "nothing in that row"),
        ({"header_row": 500}, "nothing in that row"),
        ({"header_row": 2, "no_header": True}, "contradict"),
        ({"skip_rows": -1}, "--skip-rows should be greater"),
        ({"skip_rows": 500}, "no rows of data"),
        ({"transpose": "yes"}, "transpose must be True or False"),
    ],
)
def test_impossible_layouts(options, message, save):
    with pytest.raises(InputError, match=message):
        read_table(save([[], NAMES, *ROWS[:9]]), **options)


@pytest.mark.parametrize("options", [{"header_row": 2}, {"skip_rows": 1}, {"transpose": True}])
def test_typed_tables_refuse_another_layout(options, tmp_path):
    SURVEY.to_parquet(tmp_path / "data.parquet")
    for data in (SURVEY, tmp_path / "data.parquet"):
        with pytest.raises(InputError, match="is for text files and workbooks"):
            read_table(data, **options)
        assert read_table(data, header_row=1, skip_rows=0).table.fingerprint() == CLEAN


@pytest.mark.parametrize("first", ["Respondent ID", "Teilnehmer-ID"])
def test_survey_monkey(first, save):
    rooms = ["Pool", "Gym", "Sauna", "Bar", "Spa", "Roof", "Shop"]
    header = [[first, "Visit?", "Rooms?", *[""] * 6], ["", "Response", *rooms]]
    rows = answers(["Good", "Poor"], *([room, ""] for room in rooms))
    rows = [[str(114000000000 + 137 * place), *row] for place, row in enumerate(rows)]
    ticks = {f"Rooms? - {room}": (room, "missing") for room in rooms}
    for above in ([], [["Wave 2"], []]):
        path = save(above + header + rows)
        for options in ({}, {"header_row": len(above) + 1}, {"skip_rows": 1}):
            reading = read_table(path, **options)
            assert reading.table.rows == 60
            assert states(reading) == {"Visit?": ("Good", "Poor"), **ticks}


@pytest.mark.parametrize(
    ("above", "step", "options"),
    [
        ([], -1, {"skip_rows": 1}),
        ([["Wave 2"], []], -1, {"skip_rows": 1}),
        ([["Q1", "Q2", "Q3", "Q4"]], 1, {"header_row": 2, "skip_rows": 1}),
    ],
)
def test_a_rearranged_survey_monkey_gets_a_notice_with_the_flags(above, step, options, save):
    header = [["Respondent ID", "Visit?", "Rooms?", ""], ["", "Response", "Pool", "Gym"]]
    rows = answers(["Good", "Poor"], ["Pool", ""], ["Gym", ""])
    rows = [[str(114000000000 + 137 * place), *row] for place, row in enumerate(rows)]
    path = save(above + [row[::step] for row in header + rows])
    flags = " ".join(f"{flag(name)} {value}" for name, value in options.items())
    assert f"If so, pass {flags}." in notices(read_table(path))
    mended = read_table(path, **options)
    assert (mended.table.rows, states(mended)["Visit?"]) == (60, ("Good", "Poor"))


def test_another_header_of_two_rows_gets_a_notice(save):
    header = [["sex", "town", "Rooms", ""], ["", "", "Pool", "Gym"]]
    path = save(header + answers(["f", "m"], ["Ely", "Rye"], ["Pool", ""], ["Gym", ""]))
    assert "pass --skip-rows 1" in notices(read_table(path))
    table = read_table(path, skip_rows=1).table
    assert (table.names, table.rows) == (("Rooms - Gym", "Rooms - Pool", "sex", "town"), 60)


QUESTIONS = ["How was your\nvisit?", "Would you come again?"]
VISITS = answers(["Fair", "Good", "Poor"], ["No", "Yes"])


@pytest.mark.parametrize("options", [{}, {"skip_rows": 2}])
def test_qualtrics(options, save):
    ids = [json.dumps({"ImportId": name}) for name in ("QID1", "QID2")]
    path = save([["Q1", "Q2"], QUESTIONS, ids, *VISITS])
    reading = read_table(path, **options)
    assert reading.table.rows == 60
    assert variable(reading, "Q1").states == ("Fair", "Good", "Poor")
    columns = load_observations(path, ReadOptions.check(options)).columns
    assert [column.declared.label for column in columns] == QUESTIONS


def test_doubtful_rows_are_kept_and_counted_in_the_notice(save):
    path = save([["Q1", "Q2"], QUESTIONS, ["first", "second"], *VISITS])
    assert "pass --skip-rows 2" in notices(reading := read_table(path))
    assert reading.table.rows == 62
    assert read_table(path, skip_rows=2).table.rows == 60


def test_a_row_of_cardinalities(save):
    rows = answers([0, 1], [0, 1, 2], [0, 1], [0, 1, 2])
    path = save([list("abcd"), ["2", "3", "2", "4"], *rows])
    reading = read_table(path)
    assert reading.table.rows == 60
    assert list(map(len, states(reading).values())) == [2, 3, 2, 3]
    assert read_table(path, skip_rows=0).table.rows == 61
    assert (
        read_table(
            save([[*"abcd", ""], ["2.0", "3", "2", "4", ""], *([*r, ""] for r in rows)])
        ).table.rows
        == 60
    )
    for row in (["2", "3", "1", "3"], ["9", "9", "9", "9"]):
        assert read_table(save([list("abcd"), row, *rows])).table.rows == 61


@pytest.mark.parametrize("kinds", [["#STRING", *["STRING"] * 5], ["#kinds follow"]])
def test_a_block_of_comments_as_wide_as_the_table(kinds, save):
    block = [["#Age", "City", "Income", "Rating", "Score", "Smoker"], kinds, ["#1", *"11111"]]
    for title in ([], [["A title"], []]):
        assert read_table(save([*title, *block, NAMES, *ROWS])).table.fingerprint() == CLEAN


def test_rows_that_start_with_a_number_sign_are_data(tmp_path):
    text = "#,a,b\n" + "".join(f"#{n},x{n % 2},y{n % 3}\n" for n in range(150)) + "\nThe end.\n"
    assert read_text(tmp_path, text).table.rows == 150


def test_more_comments_than_the_rows_that_tell_a_layout(tmp_path):
    text = "## made by a tool, v2\n" * 400 + SURVEY.to_csv(index=False, sep="\t")
    assert read_text(tmp_path, text).table.fingerprint() == CLEAN


def test_comments_that_may_be_names_get_a_notice(save):
    path = save([["#Sex", "Stage"], ["#text", "word"], ["SEX", "STAGE"], ["f", "I"], ["m", "II"]])
    assert "pass --header-row 3" in notices(read_table(path))
    assert states(read_table(path, header_row=3)) == {"SEX": ("f", "m"), "STAGE": ("I", "II")}


@pytest.mark.parametrize(
    "header", ["town,answer,answer", "answer,town,answer", "town,answer,answer,age,sex"]
)
def test_a_name_twice_does_not_make_the_header_a_title(header, save):
    names = header.split(",")
    rows = [["Eastwick", "unsure", "Excellent", "unknown", "other"]]
    rows += answers(["a", "b"], ["c", "d"], ["e", "f"], [20, 30], ["g", "h"])
    with pytest.raises(InputError, match="same name: 'answer'"):
        read_table(save([names, *(row[: len(names)] for row in rows)]))


def test_names_of_groups_above_labels(save):
    rows = answers(["f", "m"], ["Ely", "Rye"], ["no", "yes"], ["no", "yes"])
    path = save([["Who", "Who", "Views", "Views"], ["sex", "town", "q1", "q2"], *rows])
    assert read_table(path).table.names == ("q1", "q2", "sex", "town")


def test_names_that_are_also_labels(save):
    names = ["smoker", "drinker", "diabetic"]
    path = save([names, *answers(*([name, f"non-{name}"] for name in names))])
    with pytest.raises(InputError, match="pass --header-row 1"):
        read_table(path)
    reading = read_table(path, header_row=1)
    assert (reading.table.rows, notices(reading)) == (60, "")
    assert states(reading) == {name: tuple(sorted([name, f"non-{name}"])) for name in names}
    # Nor are they a repeated header when they only occur together.
    path = save([names, *[[f"non-{name}" for name in names]] * 50, *[names] * 5])
    assert read_table(path, header_row=1).table.rows == 55


TURNED = [list(row) for row in zip(NAMES, *ROWS, strict=True)]
SAMPLES = [f"S{place}" for place in range(len(ROWS))]


@pytest.mark.parametrize(
    "above", [[], [["gene", *SAMPLES]], [["", *SAMPLES]], [["A title"], [], ["gene", *SAMPLES]]]
)
def test_variables_in_rows(above, save):
    assert read_table(save(above + TURNED), transpose=True).table.fingerprint() == CLEAN


def test_variables_in_rows_as_r_writes_them(tmp_path):
    text = "\n".join("\t".join(row) for row in [SAMPLES, *TURNED])
    assert read_text(tmp_path, text, transpose=True).table.fingerprint() == CLEAN


def test_the_other_options_mean_the_file_before_it_is_turned(save):
    ids = [[name, str(7000 + place), *cells] for place, (name, *cells) in enumerate(TURNED)]
    path = save([["x"] * 122, ["gene", "Entrez_Id", *SAMPLES], ["batch", *"1" * 121], *ids])
    options = {"transpose": True, "header_row": 2, "skip_rows": 1}
    assert "pass --drop Entrez_Id" in notices(read_table(path, **options))
    assert read_table(path, **options, drop="Entrez_Id").table.fingerprint() == CLEAN


def test_a_turned_matrix_without_names(save):
    reading = read_table(save([row[1:] for row in TURNED]), transpose=True, no_header=True)
    expected = read_table(SURVEY.set_axis([f"V{n}" for n in range(1, 7)], axis=1))
    assert reading.table.fingerprint() == expected.table.fingerprint()


def test_choosing_among_more_rows_than_a_network_has_variables(tmp_path):
    genes = pd.DataFrame(np.arange(6000 * 12).reshape(6000, 12) % 5).rename("g{}".format)
    text = genes.add_prefix("S").to_csv()
    with pytest.raises(InputError, match=r"6,000 columns.*--columns"):
        read_text(tmp_path, text, transpose=True)
    table = read_text(tmp_path, text, transpose=True, columns="g7,g5999").table
    assert table.fingerprint() == read_table(genes.T[["g7", "g5999"]]).table.fingerprint()


def test_skipping_no_rows_keeps_a_row_of_units(save):
    path = save([NAMES, ["years", "", "EUR", "stars", "points", ""], *ROWS])
    assert read_table(path).table.rows == len(ROWS)
    assert read_table(path, skip_rows=0).table.rows == len(ROWS) + 1


def test_repeated_names_point_to_a_row_that_may_be_the_header(save):
    path = save([["Who", "Views", "Views"], ["sex", "tax", "war"], *answers(*[["a", "b"]] * 3)])
    with pytest.raises(InputError, match=r"same name: 'Views'.*pass --header-row 2"):
        read_table(path)
    assert read_table(path, header_row=2).table.names == ("sex", "tax", "war")


@pytest.mark.parametrize(
    ("groups", "names", "values"),
    [
        ("Who,Views,Views", "sex,q1,q2", ["no", "yes"]),
        ("Who,Views,Who", "age_group,Do you vote?,sex", ["no", "yes"]),
        ("Who,Body,Body,Mind,Work", "age,height,weight,mood,hours", [1, 2, 3]),
    ],
)
def test_few_repeats_name_groups_if_plain_names_follow(groups, names, values, save):
    names = names.split(",")
    path = save([groups.split(","), names, *answers(*[values] * len(names))])
    assert read_table(path).table.names == tuple(sorted(names))


def test_a_geo_series_matrix_is_refused_with_the_row_of_its_names(tmp_path):
    genes = [f"g{gene}\t" + "\t".join(str(gene + n / 7) for n in range(9)) for gene in range(30)]
    samples = "\t".join(f"GSM{n}" for n in range(9))
    above = ["!Series_title\tA study", "", f"!Sample_geo_accession\t{samples}"]
    table = ["!series_matrix_table_begin", f"ID_REF\t{samples}", *genes, "!series_matrix_table_end"]
    text = "\n".join(above + table)
    with pytest.raises(InputError, match="pass --header-row 5"):
        read_text(tmp_path, text, transpose=True)
    assert read_text(tmp_path, text, transpose=True, header_row=5).table.codes.shape == (30, 9)


@pytest.mark.parametrize("units", [[], [",,,years"]])
def test_a_heading_is_noticed_though_it_repeats_a_ticked_box(units, tmp_path):
    rows = [f"{'ab'[n % 2]},{'xy'[n % 3 > 0]},{'Pool' * (n % 2)},{n}" for n in range(60)]
    text = "\n".join(["q1,q2,q3,age", *units, "Mood,Sleep,Pool,", *rows])
    skip = len(units) + 1
    assert f"pass --skip-rows {skip}" in notices(read_text(tmp_path, text))
    assert read_text(tmp_path, text, skip_rows=skip).table.rows == 60
