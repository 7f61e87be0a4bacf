"""Very long lines, very deep files and very late dates."""

import gzip

import pyarrow as pa
import pyarrow.parquet
import pytest

import distbn
from distbn.campaign.spec import read_spec
from distbn.data.read import read_table
from distbn.errors import InputError
from distbn.graph.knowledge import read_knowledge
from distbn.limits import MAX_LINE_BYTES
from tests.data.tables import survey


def test_two_columns_are_read_from_under_a_very_long_header(tmp_path):
    names = [f"gene_{number:010}" for number in range(9000)]
    rows = [["ab"[(row >> column % 3) & 1] for column in range(9000)] for row in range(30)]
    (path := tmp_path / "genes.csv").write_text("\n".join(map(",".join, [names, *rows])))
    table = read_table(path, columns=names[7:9]).table
    assert (table.names, table.rows) == (tuple(names[7:9]), 30)


@pytest.mark.parametrize("text", ["word " * 30_000, "line\n" * 30_000], ids=["words", "lines"])
@pytest.mark.parametrize("row", [1, 250])
def test_a_very_long_cell_does_not_keep_the_other_columns_from_being_read(text, row, tmp_path):
    rows = ["x,u,no", "y,v,no"] * 150
    rows[row] = f'x,v,"{text}"'
    (path := tmp_path / "notes.csv").write_text("\n".join(["a,b,note", *rows]))
    assert read_table(path, drop="note").table.rows == 300


@pytest.mark.parametrize(
    ("name", "head"), [("a.csv.gz", ""), ("a.csv.gz", "a,b\n"), ("a.arff.gz", "")]
)
def test_a_line_past_the_limit_is_refused_by_its_number(name, head, tmp_path):
    (path := tmp_path / name).write_bytes(
        gzip.compress(head.encode() + b"x" * (MAX_LINE_BYTES + 1), 1)
    )
    with pytest.raises(InputError, match=f"Line {1 + bool(head)} .* 16,777,216 bytes"):
        read_table(path)


@pytest.mark.parametrize("name", ["a.sav", "a.parquet", "a.xlsx", "a.bif"])
def test_a_file_that_expands_too_far_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr("distbn.files.MAX_UNPACKED_BYTES", 1000)
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress(b"x" * 1001))
    with pytest.raises(InputError, match="expands beyond the limit of 1,000 bytes"):
        (distbn.load if name == "a.bif" else read_table)(path)


@pytest.mark.parametrize(
    ("read", "name", "start"),
    [
        (read_knowledge, "k.toml", "tiers = "),
        (read_spec, "s.toml", "rows = "),
        (distbn.load, "n.json", ""),
    ],
)
def test_a_file_nested_too_deeply_is_refused(read, name, start, tmp_path):
    (path := tmp_path / name).write_text(start + "[" * 100_000 + "]" * 100_000)
    with pytest.raises(InputError, match="nested past the limit"):
        read(path)


@pytest.mark.parametrize(
    ("kind", "day"), [(pa.date32(), 1), (pa.date64(), 86_400_000), (pa.timestamp("ms"), 86_400_000)]
)
@pytest.mark.parametrize("far", [3_000_000, -800_000, 2_000_000_000])
def test_a_date_that_python_cannot_hold_is_set_aside_with_its_column(kind, day, far, tmp_path):
    until = pa.array([day * each for each in [*range(19_000, 19_039), far]], kind)
    table = pa.table({"a": ["x", "y"] * 20, "b": ["u", "u", "v", "v"] * 10, "until": until})
    pyarrow.parquet.write_table(table, path := tmp_path / "far.parquet")
    reading = read_table(path)
    assert reading.table.names == ("a", "b")
    assert "until (date or time)" in reading.summary["notices"][0]


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_of_very_many_parts_is_refused(line, tmp_path):
    (book := tmp_path / "book.toml").write_text(line.format(".".join(["a", '"b"'] * 1000)))
    with pytest.raises(InputError, match="nested past the limit"):
        read_table(survey(), codebook=book)
