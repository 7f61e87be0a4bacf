"""Workbooks: xlsx, xls and ods."""

import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from distbn.data.column import Column, Source, columns_of, quoted
from distbn.data.formats.file import DataFile
from distbn.data.labels import label_of
from distbn.data.layout.cells import HEAD_ROWS
from distbn.data.layout.header import Head, find_header
from distbn.data.layout.transposed import transposed
from distbn.data.options import ReadOptions
from distbn.errors import InputError, unknown

MAX_SHEET_CELLS = 100_000_000
"""From A1 to the last row and column that hold a value. The library takes 32 bytes for each."""

_BLOCK = 1 << 20
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


def open_workbook(file: DataFile, settings: ReadOptions) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    with file.open_seekable() as stream:
        content = stream.read()

    def get_sheet(name: str) -> Any:
        _check_extent(content, name, file.title)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet, notices = _choose_sheet(book, settings.sheet, get_sheet)
    except (CalamineError, BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise InputError(f"Cannot read {file.title} as a workbook: {error}") from None
    return _sheet_source(file.title, sheet, settings, notices)


def _sheet_source(title: str, sheet: Any, settings: ReadOptions, notices: list[str]) -> Source:
    above = settings.header_row - 1 if settings.header_row else (sheet.start or [0])[0]
    rows = list(islice(_rows(sheet, above), HEAD_ROWS))
    header = find_header(Head(title, rows, range(above + 1, above + 1 + len(rows))), settings)
    header.notices[:0] = notices

    def body() -> Iterator[list[str]]:
        return _rows(sheet, above + header.start)

    def load(positions: Sequence[int]) -> list[Column]:
        return list(map(header.labelled, columns_of(body(), header.names, positions), positions))

    def locate(row: int) -> str:
        return f"row {above + header.start + row + 1:,} of {title}"

    if settings.transpose:
        return transposed(title, header, body, settings)
    source = Source(title, header.names, sheet.height, load, locate, notices=header.notices)
    return replace(source, header_advice=header.advice)


def _rows(sheet: Any, skipped: int) -> Iterator[list[str]]:
    if sheet.start is not None:
        for row in islice(sheet.iter_rows(), skipped, None):
            yield list(map(label_of, row))


def _choose_sheet(
    book: Any, name: str | None, get_sheet: Callable[[str], Any]
) -> tuple[Any, list[str]]:
    """The sheet with this name, or else the first visible one that holds a table."""
    from python_calamine import SheetVisibleEnum

    if name is not None:
        by_label = {label_of(each): each for each in book.sheet_names}
        if name not in by_label:
            raise unknown("sheet", name, by_label)
        return get_sheet(by_label[name]), []
    visible = [
        each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
    ]
    tables = (sheet for sheet in map(get_sheet, visible) if sheet.width > 1 and sheet.height > 1)
    sheet = next(tables, None) or get_sheet(book.sheet_names[0])
    others = [each for each in visible if each != sheet.name]
    notice = f"Read the sheet {sheet.name!r}. --sheet chooses another: {quoted(others)}."
    return sheet, [notice] if others else []


def _check_extent(content: bytes, sheet: str, title: str) -> None:
    """One stray value in a far corner of an xlsx sheet would ask for hundreds of gigabytes."""
    if not content.startswith(b"PK"):
        return
    with ZipFile(io.BytesIO(content)) as archive:
        if (part := _part_of(archive, sheet)) is None:
            return
        with archive.open(part) as xml:
            columns, rows = _extent(xml)
    if columns * rows > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheet {sheet!r} of {title} has values as far as row {rows:,} and column "
            f"{columns:,}; the limit is {MAX_SHEET_CELLS:,} cells. Delete any stray values far "
            "from the table, or save it as CSV."
        )


def _part_of(archive: ZipFile, sheet: str) -> str | None:
    """The file that holds a sheet, if the archive is laid out as xlsx."""
    try:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    except KeyError:
        return None
    entries = [each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet]
    ids = {value for each in entries for key, value in each.items() if key.endswith("}id")}
    targets = [link.get("Target", "") for link in links if link.get("Id") in ids]
    parts = [target[1:] if target.startswith("/") else f"xl/{target}" for target in targets]
    return next((part for part in parts if part in archive.namelist()), None)


def _extent(xml: IO[bytes]) -> tuple[int, int]:
    """Columns and rows. The declared ones are believed only if few: formatting inflates them."""
    block = xml.read(_BLOCK)
    if declared := _DIMENSION.search(block):
        columns, rows = _column_number(declared[1]), int(declared[2])
        if columns * rows <= MAX_SHEET_CELLS:
            return columns, rows
    columns, rows, tail = 0, 0, b""
    while block and columns * rows <= MAX_SHEET_CELLS:
        if cells := _FILLED_CELL.findall(tail + block):
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            rows = int(cells[-1][1])
        tail, block = block[-200:], xml.read(_BLOCK)  # a cell's tag may span two blocks
    return columns, rows


def _column_number(letters: bytes) -> int:
    return sum((code - ord("@")) * 26**place for place, code in enumerate(reversed(letters)))
