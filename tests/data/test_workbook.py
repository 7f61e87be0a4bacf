import openpyxl
import pytest
from openpyxl.styles import Font

from distbn.data.read import read_table
from distbn.errors import InputError

ROWS = [["x", "y"], ["a", "c"], ["b", "d"], ["a", "d"]]

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning")


def workbook(top=1, left=1):
    book = openpyxl.Workbook()
    for down, row in enumerate(ROWS):
        for across, value in enumerate(row):
            book.active.cell(top + down, left + across, value)
    return book


def read(book, folder, **options):
    book.save(folder / "book.xlsx")
    return read_table(folder / "book.xlsx", **options).table


@pytest.mark.parametrize(("top", "left"), [(1, 3), (4, 1), (200, 5)])
def test_a_table_may_start_anywhere(top, left, tmp_path):
    moved = read(workbook(top, left), tmp_path)
    assert (moved.names, moved.rows) == (("x", "y"), 3)
    assert moved.fingerprint() == read(workbook(), tmp_path).fingerprint()


def test_a_value_in_a_far_corner_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = workbook()
    book.active["XFD1048576"] = "stray"
    with pytest.raises(InputError, match=r"'Sheet' .* row 1,048,576 and column 16,384"):
        read(book, tmp_path)


def test_formatting_and_other_sheets_do_not_count_towards_the_limit(tmp_path):
    book = workbook()
    book.active["XFD1048576"].font = Font(bold=True)
    book.create_sheet("Notes")["XFD1048576"] = "stray"
    assert read(book, tmp_path).rows == 3
    with pytest.raises(InputError, match="'Notes'"):
        read(book, tmp_path, sheet="Notes")


def test_an_empty_workbook_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"book\.xlsx"):
        read(openpyxl.Workbook(), tmp_path)
