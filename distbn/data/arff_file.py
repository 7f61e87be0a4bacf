"""Weka's ARFF files."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from distbn.data.column import Column, Source, columns_of
from distbn.data.file import DataFile
from distbn.data.labels import label_of
from distbn.errors import InputError

_TYPE = re.compile(
    r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(date\b.*|integer\s*)$""", re.IGNORECASE
)
_WEIGHT = re.compile(r"""\{([^{}'"]*)\}$""")


def open_arff(file: DataFile, encoding: str) -> Source:
    arff = _Arff(file, encoding)
    with arff.contents() as parsed:
        names = [label_of(name) for name, _ in parsed["attributes"]]
        nominal = [isinstance(kind, list) for _, kind in parsed["attributes"]]

    def load(positions: Sequence[int]) -> list[Column]:
        with arff.contents() as parsed:
            rows = (list(map(label_of, row)) for row in parsed["data"])
            columns = zip(columns_of(rows, names, positions), positions, strict=True)
            return [replace(column, nominal=nominal[each]) for column, each in columns]

    rows = file.count_lines(sys.maxsize)
    return Source(file.title, names, rows, load, arff.locate, load_weights=arff.weights)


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

        try:
            yield arff.load((line.text for line in self._lines()), return_type=arff.DENSE_GEN)
        except InputError:
            raise
        except (arff.ArffException, ValueError) as error:
            raise InputError(f"Cannot read {self.file.title} as ARFF: {error}") from None

    def weights(self) -> Column | None:
        cells = ([line.weight] for line in self._lines() if line.weight is not None)
        (column,) = columns_of(cells, [""], [0])
        return column if (column.labels != "1").any() else None

    def locate(self, row: int) -> str:
        numbers = (line.number for line in self._lines() if line.weight is not None)
        return f"line {next(islice(numbers, row, None)):,} of {self.file.title}"

    def _lines(self) -> Iterator[_Line]:
        """As the library can read them. It knows no weights or dates, and truncates integers."""
        in_data = False
        with self.file.open_text(self.encoding) as file:
            for number, line in enumerate(file, 1):
                text = _TYPE.sub(r"\1string", line.strip()).replace("\t", " ")
                if in_data and text and not text.startswith("%"):
                    yield _Line(number, *_without_weight(text))
                else:
                    yield _Line(number, text, None)
                    in_data = in_data or text.lower().startswith("@data")


def _without_weight(row: str) -> tuple[str, str]:
    """A sparse row is in braces itself, so only braces after something else hold a weight."""
    if row.endswith("}") and (weight := _WEIGHT.search(row, 1)):
        return row[: weight.start()].rstrip().removesuffix(",").rstrip(), weight[1]
    return row, "1"
