"""Columns of counts and of weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distbn.data.column import Column, Mask, Source, quoted
from distbn.data.numbers import Numbers
from distbn.errors import InputError

_NOUNS = {"counts": "count", "survey_weights": "weight", "instance_weights": "instance weight"}


@dataclass(frozen=True)
class WeightColumn:
    column: Column
    role: str
    """A key of `_NOUNS`."""

    @cached_property
    def by_row(self) -> Numbers:
        """With 1 for a faulty cell, whose row may yet turn out to be a heading or a note."""
        return np.where(self._valid, self.column.numbers, 1.0)[self.column.codes]

    @property
    def are_counts(self) -> bool:
        return self.role != "survey_weights" and not (self.by_row % 1).any()

    def check(self, rows: Mask, source: Source) -> None:
        """Refuse the first faulty cell in these rows."""
        if not len(faulty := np.flatnonzero(rows & ~self._valid[self.column.codes])):
            return
        row, column = int(faulty[0]), self.column
        cell, number = column.cell(row), column.numbers[column.codes[row]]
        subject = f"The {_NOUNS[self.role]}"
        if column.name:
            subject += f" in column {column.name!r}"
        if not cell:
            mend = "Fill it in, or write 0 to leave the row out."
        elif np.isfinite(number) and number > 0:
            mend = "Counts are whole numbers. For sampling weights, use --survey-weights."
        else:
            mend = "It must be a finite number, 0 or more."
        others = f" Rows with such a fault: {len(faulty):,}." if len(faulty) > 1 else ""
        found = quoted([cell]) if cell else "blank"
        raise InputError(f"{subject} is {found} in {source.locate(row)}. {mend}{others}")

    @cached_property
    def _valid(self) -> Mask:
        """For each label."""
        numbers = self.column.numbers
        valid = np.isfinite(numbers) & (numbers >= 0)
        return valid & (numbers == np.floor(numbers)) if self.role == "counts" else valid
