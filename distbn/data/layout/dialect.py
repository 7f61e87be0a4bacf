"""Finding what separates the cells of a text file."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from distbn.data.layout.cells import usual_width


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


def find_dialect(lines: Sequence[str], separator: str | None) -> Dialect:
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
