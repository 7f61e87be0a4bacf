"""Weka's ARFF files."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from distbn.data.column import Column, Declared, Source, columns_of, distinct_labels
from distbn.data.formats.file import DataFile
from distbn.data.labels import label_of
from distbn.errors import InputError

_TYPE = re.compile(
    r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(date\b.*|integer\s*)$""", re.IGNORECASE
)
_WEIGHT = re.compile(r"""\{([^{}'"]*)\}$""")
_QUOTED = r"""(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_COMMENT = re.compile(rf"""{_QUOTED}|(?<=[^,{{\s])\s++%.*|(?<=[}}'"])%.*""")
"""A % that is part of a value, as in `50%`, starts none."""
_SEPARATOR = re.compile(rf"{_QUOTED}|\s*+,\s*|\s+")


def open_arff(file: DataFile, encoding: str) -> Source:
    rows, arff = file.count_lines(sys.maxsize), _Arff(file, encoding)
    with arff.contents() as parsed:
        names = [label_of(name) for name, _ in parsed["attributes"]]
        kinds = [kind for _, kind in parsed["attributes"]]

    def load(positions: Sequence[int]) -> list[Column]:
        with arff.contents() as parsed:
            rows = (list(map(label_of, row)) for row in parsed["data"])
            columns = zip(columns_of(rows, names, positions), positions, strict=True)
            return [_of_kind(column, kinds[each]) for column, each in columns]

    return Source(file.title, names, rows, load, arff.locate, load_weights=arff.weights)


def _of_kind(column: Column, kind: str | list[str]) -> Column:
    if isinstance(kind, str):
        return column
    return replace(column, nominal=True, declared=Declared(order=distinct_labels(kind)))


class _Line(NamedTuple):
    number: int
    text: str
    weight: str | None
    """None unless the line is a row of data."""


@dataclass(frozen=True)
class _Arff:
    file: DataFile
    encoding: str

    @contextmanager
    def contents(self) -> Iterator[dict[str, Any]]:
        import arff

        latest = 0

        def texts() -> Iterator[str]:
            nonlocal latest
            for line in self._lines():
                latest = line.number
                yield line.text

        try:
            yield arff.load(texts(), return_type=arff.DENSE_GEN)
        except InputError:
            raise
        except arff.ArffException as error:
            # Its own text lacks the line of a row of data, and fails if a value holds a %.
            reason = error.message.replace("line %d", f"line {latest:,}")
            raise InputError(f"Cannot read {self.file.title} as ARFF: {reason}") from None
        except ValueError:  # its text is about the library's own code
            raise InputError(
                f"Line {latest:,} of {self.file.title} is not ARFF. Check its spaces and quotes."
            ) from None

    def weights(self) -> Column | None:
        cells = ([line.weight] for line in self._lines() if line.weight is not None)
        (column,) = columns_of(cells, [""], [0])
        return column if (column.labels != "1").any() else None

    def locate(self, row: int) -> str:
        numbers = (line.number for line in self._lines() if line.weight is not None)
        return f"line {next(islice(numbers, row, None)):,} of {self.file.title}"

    def _lines(self) -> Iterator[_Line]:
        """As the library can read them.

        It knows no weights, dates, tabs or comments at the end of a line, and truncates integers.
        """
        in_data = False
        with self.file.open_text(self.encoding) as file:
            for number, line in enumerate(file, 1):
                text = _COMMENT.sub(r"\g<quoted>", line.strip()) if "%" in line else line.strip()
                text = _TYPE.sub(r"\1string", text).replace("\t", " ")
                if in_data and text and not text.startswith("%"):
                    row, weight = _without_weight(text)
                    yield _Line(number, _with_commas(row), weight)
                else:
                    yield _Line(number, text, None)
                    in_data = in_data or text.lower().startswith("@data")


def _with_commas(row: str) -> str:
    """Weka also takes spaces and tabs between the values of a dense row."""
    if " " not in row or row.startswith("{"):
        return row
    return _SEPARATOR.sub(lambda found: found["quoted"] or ",", row)


def _without_weight(row: str) -> tuple[str, str]:
    """A sparse row is in braces itself, so only braces after something else hold a weight."""
    if row.endswith("}") and (weight := _WEIGHT.search(row, 1)):
        return row[: weight.start()].rstrip().removesuffix(",").rstrip(), weight[1]
    return row, "1"
