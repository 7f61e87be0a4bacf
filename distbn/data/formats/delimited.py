"""Text files with a separator between cells.

Arrow's reader is fast, but takes only regular UTF-8 files. Python's `csv` reads the others,
and knows the line where one goes wrong.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.csv

from distbn.data.column import Column, Source, columns_of, quoted
from distbn.data.formats.file import DataFile
from distbn.data.formats.frames import arrow_column
from distbn.data.labels import possible_words, tidy
from distbn.data.layout.cells import HEAD_ROWS, Row
from distbn.data.layout.dialect import Dialect, find_dialect
from distbn.data.layout.header import Head, Header, find_header
from distbn.data.layout.transposed import transposed
from distbn.data.options import ReadOptions
from distbn.errors import InputError
from distbn.files import FORMULA_SIGNS
from distbn.limits import MAX_DATA_CELLS, MAX_LINE_BYTES

Item = TypeVar("Item")

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?')
_BLOCK_BYTES = 8 << 20
_HEAD_CHARACTERS = 1 << 20
_SAMPLE_CHARACTERS = 1 << 16
_MOST_COMMENTS = HEAD_ROWS // 2
_MOST_NOTES = 3


def open_delimited(file: DataFile, settings: ReadOptions) -> Source:
    all_lines = file.count_lines(MAX_DATA_CELLS + HEAD_ROWS + 1)
    # The limit is the process's own, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    try:
        body = _find_body(_Text(file, settings.encoding), settings)
    except csv.Error as error:
        raise InputError(f"{file.title} is not a table: {error}. Is a quote left open?") from None
    header = body.header
    if settings.transpose:
        source = transposed(file.title, header, body.cells, settings)
    else:
        rows = all_lines - body.skipped - 1
        source = Source(file.title, header.names, rows, body.load, body.locate)
    return replace(
        source,
        names=list(map(_unguarded, source.names)),
        load=lambda positions: list(map(_unguarded_column, source.load(positions))),
        separator=body.dialect.separator,
        notices=header.notices,
        header_advice=header.advice,
    )


@dataclass(frozen=True)
class _Text:
    file: DataFile
    encoding: str

    @contextmanager
    def lines(self, skipped: int = 0) -> Iterator[Iterator[str]]:
        with self.file.open_text(self.encoding) as text:
            yield islice(text, skipped, None)


def _find_body(text: _Text, settings: ReadOptions) -> "_Body":
    with text.lines() as lines:
        first = next(lines, "")
    if 4 * first.count("\0") > len(first):
        raise text.file.not_text(text.encoding)
    hint = _EXCEL_HINT.fullmatch(first)
    comments = 0 if settings.header_row else _surplus_comments(text)
    above = settings.header_row - 1 if settings.header_row else comments or int(bool(hint))
    with text.lines(above) as lines:
        sample = _first(lines, len, _SAMPLE_CHARACTERS)
    dialect = find_dialect(sample, settings.separator or (hint[1] if hint else None))
    header = find_header(_head(text, dialect, above), settings)
    if comments:
        header.notices.insert(0, f"Skipped the first {comments:,} lines, which start with #.")
    with text.lines(above) as lines:
        reader = dialect.reader(lines)
        for _ in islice(reader, header.start):  # a row may take several lines
            pass
    return _Body(text, dialect, header, above + reader.line_num)


def _surplus_comments(text: _Text) -> int:
    """Of so many `#` lines that they would hide the table, all but the last: it may be names."""
    with text.lines() as lines:
        comments = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
        # Otherwise they are the table itself, as when rows are numbered #1, #2 and so on.
        has_table = sum(bool(line.strip()) for line in islice(lines, HEAD_ROWS)) > _MOST_NOTES
    return comments - 1 if comments > _MOST_COMMENTS and has_table else 0


def _head(text: _Text, dialect: Dialect, above: int) -> Head:
    with text.lines(above) as lines:
        reader = dialect.reader(lines)
        records = ((list(map(tidy, row)), reader.line_num) for row in reader)
        head = _first(records, lambda record: len(",".join(record[0])), _HEAD_CHARACTERS)
    ends = [0, *(end for _, end in head)]
    return Head(text.file.title, [row for row, _ in head], [above + end + 1 for end in ends[:-1]])


def _first(items: Iterable[Item], size: Callable[[Item], int], characters: int) -> list[Item]:
    """The first lines or rows; fewer of them when they are long."""
    taken: list[Item] = []
    for item in islice(items, HEAD_ROWS):
        taken.append(item)
        characters -= size(item)
        if characters < 0 and len(taken) >= 20:
            break
    return taken


@dataclass(frozen=True)
class _Body:
    """The lines below the header."""

    text: _Text
    dialect: Dialect
    header: Header
    skipped: int

    def load(self, positions: Sequence[int]) -> list[Column]:
        names = self.header.names
        if (table := self._regular_table(positions)) is None:
            columns = columns_of(self.cells(), names, positions)
        else:
            columns = [
                arrow_column(names[each], table.pop(str(each)).unify_dictionaries())
                for each in positions
            ]
        return list(map(self.header.labelled, columns, positions))

    def cells(self) -> Iterator[Row]:
        return (row for _, row in self._rows())

    def locate(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"line {line:,} of {self.text.file.title}"

    def _regular_table(self, positions: Sequence[int]) -> dict[str, pa.ChunkedArray] | None:
        """What Arrow reads, if it can be trusted with this file. Each column can be freed alone."""
        keys = list(map(str, range(len(self.header.names))))
        if self.text.encoding != "utf-8" or len(keys) == 1:
            return None
        reading = pyarrow.csv.ReadOptions(
            column_names=keys, skip_rows=self.skipped, block_size=_BLOCK_BYTES, use_threads=False
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.dialect.separator, newlines_in_values=True
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string())),
            include_columns=[keys[each] for each in sorted({*positions, len(keys) - 1})],
        )
        try:
            with self.text.file.open() as stream:
                table = pyarrow.csv.read_csv(stream, reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        columns = dict(zip(table.column_names, table.columns, strict=True))
        return None if any(map(_has_doubtful_quotes, columns.values())) else columns

    def _rows(self) -> Iterator[tuple[int, Row]]:
        """The records that are rows of the table, each with its line."""
        width = len(self.header.names)
        named = max(place for place, name in enumerate(self.header.names) if name) + 1
        notes: list[tuple[int, Row]] = []
        for line, row in self._records():
            if len(row) != width and not any(map(tidy, row)):
                if width == 1:
                    yield line, [""]
            elif len(row) == 1 < named and not row[0].isalnum():  # one word may be a cut-off row
                notes.append((line, row))
            elif notes:
                raise self._ragged(*notes[0], next_row=line)
            elif len(row) == width:
                yield line, row
            elif len(row) >= named and not any(map(tidy, row[named:])):
                yield line, [*row[:named], *[""] * (width - named)]
            else:
                raise self._ragged(line, row)
        notice = f"Skipped below the table: {quoted([row[0] for _, row in notes], most=3)}."
        if notes and notice not in self.header.notices:
            self.header.notices.append(notice)

    def _records(self) -> Iterator[tuple[int, Row]]:
        """Each row, with the line on which it starts."""
        held: list[str] = []

        def remember(lines: Iterable[str]) -> Iterator[str]:
            for each in lines:
                held.append(each)
                yield each

        line = self.skipped + 1
        with self.text.lines(self.skipped) as lines:
            try:
                for row in self.dialect.reader(remember(lines)):
                    # A stray quote swallows the next lines, and only a strict reader objects.
                    if len(held) > 1:
                        next(self.dialect.reader(held, strict=True))
                    yield line, row
                    line += len(held)
                    held.clear()
            except csv.Error:
                raise InputError(
                    f'Line {line:,} of {self.text.file.title} opens a quote (") that is not '
                    "closed. Close or remove it."
                ) from None

    def _ragged(self, line: int, row: Row, next_row: int | None = None) -> InputError:
        width = len(self.header.names)
        advice = (
            f"Put quotes around any value that holds {self.dialect.separator!r}"
            if len(row) > width
            else "Complete or remove that line"
        )
        option = f"--header-row {next_row}" if next_row else "--header-row"
        lower = f" If the table starts below it, pass {option}." if line < HEAD_ROWS else ""
        return InputError(
            f"Line {line:,} of {self.text.file.title} has {len(row):,} of {width:,} cells: "
            f"{quoted(row)}. {advice}, or name another --separator.{lower}"
        )


def _unguarded(text: str) -> str:
    """Text without the apostrophe that keeps a spreadsheet from running it as a formula."""
    guarded = text[:1] == "'" != text[-1:] and text[1:].startswith(FORMULA_SIGNS)
    return text[1:] if guarded else text


def _unguarded_column(column: Column) -> Column:
    column = replace(column, name=_unguarded(column.name))
    if np.strings.startswith(possible_words(column.labels), "'").any():
        return column.relabel(list(map(_unguarded, column.labels.tolist())))
    return column


def _has_doubtful_quotes(column: pa.ChunkedArray) -> bool:
    """Arrow takes a quote after a space as text, and lets an open quote swallow lines."""
    texts = (chunk.dictionary.buffers()[2] for chunk in column.chunks)
    return any(sign in text for text in map(bytes, filter(None, texts)) for sign in b'"\r\n')
