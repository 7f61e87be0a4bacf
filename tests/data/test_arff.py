import pytest

from distbn.data.read import read_table
from distbn.errors import InputError

HEAD = "@relation r\n@attribute sky {sun,'% rain'}\n@attribute share {50%,%}\n@data\n"
ROWS = ["sun,50%", "'% rain',%", "sun, %", "'% rain',50%"]


def read(text, folder):
    (path := folder / "table.arff").write_text(text)
    return read_table(path).table


@pytest.mark.parametrize("comment", [" % it's {2}, \"new", "\t%", "  %% 'a' % b"])
def test_a_comment_may_end_any_line(comment, tmp_path):
    lines = [*HEAD.splitlines(), *ROWS]
    plain = read("\n".join(lines), tmp_path)
    assert [each.states for each in plain.variables] == [("50%", "%"), ("sun", "% rain")]
    assert read(f"{comment}\n".join([*lines, ""]), tmp_path).fingerprint() == plain.fingerprint()


@pytest.mark.parametrize("separator", ["\t", " ", " \t ", "\t,\t"])
def test_tabs_or_spaces_may_separate_values_and_weights(separator, tmp_path):
    rows = "sun,50%,{2}\n'% rain',50%\n"
    expected = read(HEAD + rows, tmp_path).fingerprint()
    assert read(HEAD + rows.replace(",", separator), tmp_path).fingerprint() == expected


@pytest.mark.parametrize("row", ["snow,50%", "sun", "sun,50%,sun", "{5 sun}", "'sun,50%"])
def test_an_error_names_the_line_of_the_faulty_row(row, tmp_path):
    with pytest.raises(InputError, match=r"(?i)line 7\b"):
        read(f"{HEAD}sun,50%\n% a comment\n{row}\nsun,50%\n", tmp_path)
