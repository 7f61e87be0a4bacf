"""The same data gives the same table, however it is stored."""

import csv
import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.data.sources import open_source
from distbn.errors import InputError
from distbn.files import write_csv
from tests.data.tables import notices, read_column, survey, variable, written
from tests.support import as_frame, random_table

SURVEY = survey()
CLEAN = read_table(SURVEY).table.fingerprint()


def as_csv(**options):
    return SURVEY.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_line(line, place, text=None):
    lines = (text or as_csv()).splitlines()
    return "\n".join([*lines[:place], line, *lines[place:]]) + "\n"


def as_r_table():
    text = as_csv(sep=" ", index=True, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
    return text.removeprefix('"" ').replace('"NA"', "NA")


def with_thousands(mark, decimal):
    signs = str.maketrans({",": mark, ".": decimal})
    income = SURVEY.income.map(lambda number: f"{number:,.2f}".translate(signs))
    separator = ";" if decimal == "," else ","
    return SURVEY.assign(income=income).to_csv(index=False, sep=separator, decimal=decimal)


TEXTS = {
    "plain": as_csv(),
    "semicolons": as_csv(sep=";"),
    "tabs": as_csv(sep="\t"),
    "bars": as_csv(sep="|"),
    "single spaces": as_csv(sep=" "),
    "runs of spaces": as_csv(sep="\t", na_rep="?", quoting=csv.QUOTE_ALL).replace("\t", "   "),
    "write.table": as_r_table(),
    "pandas index": as_csv(index=True),
    "decimal commas": as_csv(sep=";", decimal=","),
    "quoted decimal commas, tabs": as_csv(sep="\t", decimal=",", quoting=csv.QUOTE_ALL),
    "thousands commas": with_thousands(",", "."),
    "thousands points": with_thousands(".", ","),
    "thousands spaces": with_thousands("\u00a0", ","),
    "exponents": as_csv(float_format="%.9e"),
    "byte-order mark": "\ufeff" + as_csv(),
    "CRLF": as_csv(lineterminator="\r\n"),
    "CR": as_csv(lineterminator="\r"),
    "double spaced": as_csv(lineterminator="\r\n").replace("\r", "\r\r"),
    "no last newline": as_csv().rstrip(),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "padded": as_csv(sep="\t").replace("\t", " ; "),
    "space before quotes": as_csv(sep="\t", quoting=csv.QUOTE_ALL).replace("\t", ", "),
    "decomposed accents": as_csv().replace("ü", "u\u0308", 3),
    "blank lines": "\n\n" + with_line("  ", 5) + "\n\n",
    "bare separators": with_line(",,,,,", 5) + ",,,,,\n",
    "trailing separator": as_csv(lineterminator=",\n"),
    "trailing separator below header": as_csv(lineterminator=",\n").replace(",\n", "\n", 1),
    "title": "Survey of 2024\n" + as_csv(),
    "title with commas": "Survey, wave 2, final, 2024\n" + as_csv(),
    "padded title": "Survey,,,,,\n,,,,,\n" + as_csv(),
    "title over two lines": '"Survey\nof 2024"\n\n' + as_csv(),
    "title above semicolons": "Survey, wave 2\nBy:;us\n\n" + as_csv(sep=";", decimal=","),
    "comments": "# made by us\n# from a, b, c, d, e, f\n" + as_csv(),
    "group names": "Who,Who,Money,Views,Views,Views\n" + as_csv(),
    "separator hint": "sep=;\n" + as_csv(sep=";"),
    "units": with_line("years,,EUR,stars,points,", 1),
    "total": as_csv() + "Total,,99999.5,,,\n",
    "footnote": as_csv() + "\nSource: our survey\n",
    "padded footnote": as_csv() + "Source: our survey,,,,,\n",
    "repeated header": with_line(",".join(SURVEY.columns), 60),
    "question marks": as_csv(na_rep="?"),
    "NaN": as_csv(na_rep="NaN"),
    "columns reversed": as_csv(columns=SURVEY.columns[::-1]),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_as_people_save_it(form, tmp_path):
    assert read_table(written(tmp_path, TEXTS[form])).table.fingerprint() == CLEAN


@pytest.mark.parametrize("form", ["title", "units", "total", "footnote", "repeated header"])
def test_skipped_lines_get_a_notice(form, tmp_path):
    assert "Skipped" in notices(read_table(written(tmp_path, TEXTS[form])))


def test_a_clean_file_gets_no_notice(tmp_path):
    assert notices(read_table(written(tmp_path, as_csv()))) == ""


def test_a_total_is_skipped_though_its_caption_is_dropped(tmp_path):
    assert read_table(written(tmp_path, TEXTS["total"]), drop="age").table.rows == len(SURVEY)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(encoding, tmp_path):
    path = written(tmp_path, as_csv(), encoding=encoding)
    with pytest.raises(InputError, match=r"not UTF-8 text.*--encoding"):
        read_table(path)
    assert read_table(path, encoding=encoding).table.fingerprint() == CLEAN


def write_arff(path):
    head = """% A comment
@relation survey
@attribute age integer
@attribute 'city' {'Zürich', 'New York', 'Paris, TX', unused}
@ATTRIBUTE\tincome\tREAL
@attribute rating numeric
@attribute score {10, 2, 1}
@attribute smoker string
@attribute 'asked on' date "yyyy-MM-dd"
@data
"""
    frame = SURVEY.astype({"score": "Int64"}).assign(asked="2024-01-31")
    rows = frame.to_csv(index=False, header=False, na_rep="?", quotechar="'").replace(
        "York,", "York',"
    )
    path.write_text(head + rows.replace("New", "'New"), encoding="utf-8")


WRITERS = {
    "data.csv": lambda path: SURVEY.to_csv(path, index=False),
    "data.parquet": lambda path: SURVEY.set_axis(SURVEY.index[::-1].tolist()).to_parquet(path),
    "DATA.XLSX": lambda path: SURVEY.to_excel(
        path, index=False, startrow=2, startcol=1, engine="openpyxl"
    ),
    "data.arff": write_arff,
    "data.feather": SURVEY.to_feather,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_plain_and_gzipped(name, tmp_path):
    path, packed = tmp_path / name, tmp_path / f"{name}.gz"
    WRITERS[name](path)
    packed.write_bytes(gzip.compress(path.read_bytes()))
    assert read_table(path).table.fingerprint() == CLEAN
    assert read_table(str(packed)).table.fingerprint() == CLEAN


@pytest.mark.parametrize("name", [*WRITERS, "data.csv.gz"])
def test_a_cut_off_file_is_refused(name, tmp_path):
    path = tmp_path / name
    WRITERS[name.removesuffix(".gz")](path)
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.rfind(b",", 0, -20) if name.endswith(("csv", "arff")) else 500])
    with pytest.raises(InputError, match=name):
        read_table(path)


@pytest.mark.parametrize(
    "data",
    [
        SURVEY.convert_dtypes(),
        SURVEY.convert_dtypes(dtype_backend="pyarrow"),
        SURVEY.astype(object),
        SURVEY.astype({"rating": "float32", "score": "Float32", "city": "category"}),
        SURVEY.astype({"smoker": pd.CategoricalDtype(["unused", "TRUE", "None", "01"])}),
        pa.table(SURVEY),
        pa.table(SURVEY.astype({"score": "category", "city": "category"})),
        pa.Table.from_batches(pa.table(SURVEY).to_batches(max_chunksize=7)),
        pa.RecordBatch.from_pandas(SURVEY),
    ],
    ids=lambda data: type(data).__name__,
)
def test_frames_and_arrow_tables(data):
    assert read_table(data).table.fingerprint() == CLEAN


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table])
def test_typed_values_become_plain_labels(convert):
    columns = {
        "flag": [True, None, False],
        "single": np.array([0.1, 0.2, np.nan], "float32"),
        "big": [2**62 + 1, 2**62 + 2, 2**62 + 1],
        "nothing": [None] * 3,
        "lists": [["a"], ["a"], None],
    }
    states = {each.name: each.states for each in read_table(convert(columns)).table.variables}
    assert states == {
        "flag": ("False", "True", "missing"),
        "single": ("0.1", "0.2", "missing"),
        "big": (str(2**62 + 1), str(2**62 + 2)),
        "lists": ("['a']", "missing"),
    }


def test_numbers_and_text_in_one_pandas_column():
    assert variable(read_column([1, "1", 2.0, "x"]), "x").states == ("1", "2", "x")


def test_a_workbook_with_several_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name in ("2023", "2024"):
        sheet = book.create_sheet(name)
        for row in [["year", "answer"], [int(name), "yes"], [int(name), "no"]]:
            sheet.append(row)
    book.save(path)
    first = read_table(path)
    assert variable(first, "year").states == ("2023",)
    assert "--sheet" in notices(first)
    assert variable(read_table(path, sheet="2024"), "year").states == ("2024",)
    with pytest.raises(InputError, match="Unknown sheet '2025'"):
        read_table(path, sheet="2025")


def test_our_own_csv_files_read_back_without_their_apostrophes(tmp_path):
    write_csv(tmp_path / "out.csv", ["=1+1", "b"], [["@home", "'tis"], ["-x", "'-'"]])
    states = {each.name: each.states for each in read_table(tmp_path / "out.csv").table.variables}
    assert states == {"=1+1": ("-x", "@home"), "b": ("'-'", "'tis")}


def test_a_file_of_many_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("distbn.data.formats.delimited._BLOCK_BYTES", 500)
    monkeypatch.setattr("distbn.data.column._BATCH_CELLS", 500)
    table = random_table(1, rows=2000)
    text = as_frame(table).to_csv(index=False)
    expected = read_table(as_frame(table)).table.fingerprint()
    assert read_table(written(tmp_path, text)).table.fingerprint() == expected
    assert read_table(written(tmp_path, text + " \n")).table.fingerprint() == expected


LABELS = st.text('ab ,;\t"\n\\=<é', min_size=1, max_size=5).map(lambda text: f"x{text}y")


@given(st.lists(LABELS, min_size=2, max_size=4, unique=True), st.sampled_from(",;\t"))
def test_any_label_survives_a_csv_file(tmp_path_factory, labels, separator):
    frame = pd.DataFrame(
        {"a": labels * 6, "b": sorted(labels * 6), "c": ["k", "l"] * 3 * len(labels)}
    )
    path = written(tmp_path_factory.mktemp("labels"), frame.to_csv(index=False, sep=separator))
    table = read_table(path).table
    assert as_frame(table).to_dict("list") == frame.to_dict("list")


def test_reading_a_file_does_not_import_pandas(tmp_path):
    paths = [tmp_path / "data.csv", tmp_path / "data.parquet"]
    for path in paths:
        WRITERS[path.name](path)
    script = (
        "import sys; from distbn.data.read import read_table; "
        "print(*(read_table(path).table.rows for path in sys.argv[1:]), 'pandas' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    assert output.split() == [str(len(SURVEY)), str(len(SURVEY)), "False"]


@pytest.mark.parametrize("form", ["frame", "arrow", "parquet", "feather", "arff"])
def test_a_declared_order_comes_with_the_column(form, tmp_path):
    order, path = ("low", "unused", "medium", "high"), tmp_path / f"data.{form}"
    values = ["high", "low", "medium"] * 5
    data = pd.DataFrame({"x": pd.Categorical(values, order, ordered=True), "y": values})
    if form == "arff":
        head = f"@relation r\n@attribute x {{{','.join(order)}}}\n@attribute y string\n@data\n"
        path.write_text(head + data.to_csv(index=False, header=False))
    elif form in ("parquet", "feather"):
        getattr(data, f"to_{form}")(path)
    data = {"frame": data, "arrow": pa.table(data)}.get(form, path)
    with open_source(data, ReadOptions.check({})) as source:
        assert [column.declared.order for column in source.load([0, 1])] == [order, ()]
