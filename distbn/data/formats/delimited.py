"""Text files with a separator between cells.

Arrow's reader is fast, but takes only regular UTF-8 files. Python's `csv` reads the others,
and knows the line where one goes wrong.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from distbn.data.column import Column, Source, columns_of, quoted
from distbn.data.formats.file import DataFile
from distbn.data.formats.frames import arrow_column
from distbn.data.formats.header import HEAD_ROWS, Header, Row, find_header, usual_width
from distbn.data.labels import tidy
from distbn.data.options import ReadOptions
from distbn.errors import InputError
from distbn.files import FORMULA_SIGNS
from distbn.limits import MAX_DATA_CELLS, MAX_LINE_BYTES

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?')
_BLOCK_BYTES = 8 << 20
_HEAD_CHARACTERS = 1 << 20
_SAMPLE_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = True
    """Whether spaces after a separator are skipped, so that a run of them is one separator."""

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        if self.separator == " " and self.padded:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict
        )


def open_delimited(file: DataFile, settings: ReadOptions) -> Source:
    all_lines = file.count_lines(MAX_DATA_CELLS + HEAD_ROWS + 1)
    # The limit is the process's own, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    with file.open_text(settings.encoding) as text:
        lines = _first(text, _HEAD_CHARACTERS)
    if lines and 4 * lines[0].count("\0") > len(lines[0]):
        raise file.not_text(settings.encoding)
    separator = settings.separator
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        separator, lines[0] = separator or hint[1], "\n"
    try:
        dialect = _find_dialect(_first(lines, _SAMPLE_CHARACTERS), separator)
        reader = dialect.reader(lines)
        head = [(list(map(tidy, row)), reader.line_num) for row in reader]
    except csv.Error as error:
        raise InputError(f"{file.title} is not a table: {error}. Is a quote left open?") from None
    header = find_header(file.title, [row for row, _ in head], settings)
    header = replace(header, names=list(map(_unguarded, header.names)))
    skipped = head[header.start - 1][1] if header.start else 0
    body = _Body(file, settings.encoding, dialect, header, skipped)
    rows = all_lines - skipped - 1
    return Source(
        file.title, header.names, rows, body.load, body.locate, dialect.separator, header.notices
    )


def _first(lines: Iterable[str], characters: int) -> list[str]:
    """The first lines; fewer of them when they are long."""
    taken: list[str] = []
    for line in islice(lines, HEAD_ROWS):
        taken.append(line)
        characters -= len(line)
        if characters < 0 and len(taken) >= 20:
            break
    return taken


def _find_dialect(lines: Sequence[str], separator: str | None) -> Dialect:
    """The dialect under which most lines have the same number of cells."""
    spaces = max(Dialect(" "), Dialect(" ", padded=False), key=lambda each: _fit(each, lines))
    if separator:
        return spaces if separator == " " else Dialect(separator)
    # Of equals, the first wins: cells hold commas far more often than tabs or semicolons.
    best = max(map(Dialect, "\t;|,"), key=lambda each: _fit(each, lines))
    filled = [line for line in lines if line.strip()]
    if 2 * _fit(best, lines) > len(filled) and best.separator in filled[0]:
        return best
    if _fit(spaces, lines) > _fit(best, lines) and _splits_cells(spaces, filled):
        return spaces
    return best if _fit(best, lines) else Dialect(",")


def _fit(dialect: Dialect, lines: Sequence[str]) -> int:
    """How many lines a dialect splits into the usual number of cells."""
    rows = [row for row in dialect.reader(lines) if any(row)]
    width = usual_width(rows)
    if width < 2:
        return 0
    above_row_names = len(rows[0]) == width - 1 > 1
    return sum(len(row) == width for row in rows) + above_row_names


def _splits_cells(spaces: Dialect, lines: Sequence[str]) -> bool:
    """Whether spaces separate cells, and not just words or what a comma has separated."""
    rows = list(spaces.reader(lines))
    if 2 * sum(any(cell.endswith((",", ";")) for cell in row) for row in rows) > len(rows):
        return False
    width = usual_width(rows)
    return len(rows[0]) == width or (width > 2 and 10 * _fit(spaces, lines) >= 8 * len(rows))


@dataclass(frozen=True)
class _Body:
    """The lines below the header."""

    file: DataFile
    encoding: str
    dialect: Dialect
    header: Header
    skipped: int

    def load(self, positions: Sequence[int]) -> list[Column]:
        names = self.header.names
        if (table := self._regular_table(positions)) is None:
            rows = (row for _, row in self._rows())
            return list(map(_unguarded_column, columns_of(rows, names, positions)))
        return [
            _unguarded_column(arrow_column(names[each], table[str(each)].unify_dictionaries()))
            for each in positions
        ]

    def locate(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"line {line:,} of {self.file.title}"

    def _regular_table(self, positions: Sequence[int]) -> pa.Table | None:
        """What Arrow reads, if it can be trusted with this file."""
        keys = list(map(str, range(len(self.header.names))))
        if self.encoding != "utf-8" or len(keys) == 1:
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
            with self.file.open() as stream:
                table = pyarrow.csv.read_csv(stream, reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        return None if any(map(_has_doubtful_quotes, table.columns)) else table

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
                raise self._ragged(*notes[0])
            elif len(row) == width:
                yield line, row
            elif len(row) >= named and not any(map(tidy, row[named:])):
                yield line, [*row[:named], *[""] * (width - named)]
            else:
                raise self._ragged(line, row)
        if notes:
            texts = [row[0] for _, row in notes]
            self.header.notices.append(f"Skipped below the table: {quoted(texts, most=3)}.")

    def _records(self) -> Iterator[tuple[int, Row]]:
        """Each row, with the line on which it starts."""
        held: list[str] = []

        def remember(lines: Iterable[str]) -> Iterator[str]:
            for each in lines:
                held.append(each)
                yield each

        line = self.skipped + 1
        with self.file.open_text(self.encoding) as text:
            try:
                for row in self.dialect.reader(remember(islice(text, self.skipped, None))):
                    # A stray quote swallows the next lines, and only a strict reader objects.
                    if len(held) > 1:
                        next(self.dialect.reader(held, strict=True))
                    yield line, row
                    line += len(held)
                    held.clear()
            except csv.Error:
                raise InputError(
                    f'Line {line:,} of {self.file.title} opens a quote (") that is not closed. '
                    "Close or remove it."
                ) from None

    def _ragged(self, line: int, row: Row) -> InputError:
        width = len(self.header.names)
        advice = (
            f"Put quotes around any value that holds {self.dialect.separator!r}"
            if len(row) > width
            else "Complete or remove that line"
        )
        return InputError(
            f"Line {line:,} of {self.file.title} has {len(row):,} of {width:,} cells: "
            f"{quoted(row)}. {advice}, or name another --separator."
        )


def _unguarded(text: str) -> str:
    """Text without the apostrophe that keeps a spreadsheet from running it as a formula."""
    guarded = text[:1] == "'" != text[-1:] and text[1:].startswith(FORMULA_SIGNS)
    return text[1:] if guarded else text


def _unguarded_column(column: Column) -> Column:
    if np.strings.startswith(column.labels, "'").any():
        return column.relabel(list(map(_unguarded, column.labels.tolist())))
    return column


def _has_doubtful_quotes(column: pa.ChunkedArray) -> bool:
    """Arrow takes a quote after a space as text, and lets an open quote swallow lines."""
    texts = (chunk.dictionary.buffers()[2] for chunk in column.chunks)
    return any(re.search(rb'["\r\n]', text) for text in texts if text)
