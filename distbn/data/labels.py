"""How a value becomes a state's label, the same way for every file format."""

import datetime
import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

MISSING = ""
"""The label of a cell without a value."""

# Python's own `float` also takes `20_5` and `infinity`, which in a table are labels.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?[Ii]nf")
_DIGITS = re.compile(r"((?:(?<![\w.])-)?\d+(?:\.\d+)?)")
_PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class NumberLabels:
    """Acts as an array of labels, but spells only those that are asked for.

    It is for measurements, where each row has a label of its own and few are ever shown.
    """

    cells: Any
    """An Arrow array of numbers, or of their text."""
    places: NDArray[np.int32]
    """The cell of each label, or -1 for MISSING."""
    numbers: NDArray[np.float64]
    """What each label spells with a decimal point, or NaN."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: Any) -> Any:
        places = self.places[chosen]
        if places.ndim:
            return NumberLabels(self.cells, places, self.numbers[chosen])
        return self._spelt(int(places))

    def __eq__(self, label: Any) -> Any:
        number = number_in(label)
        same = np.isnan(self.numbers) if math.isnan(number) else self.numbers == number
        same[same] = [each == label for each in self[same].tolist()]
        return same

    def __ne__(self, label: Any) -> Any:
        return ~(self == label)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.tolist(), dtype or np.dtypes.StringDType())

    def tolist(self) -> list[str]:
        return list(map(self._spelt, self.places.tolist()))

    def _spelt(self, place: int) -> str:
        return MISSING if place < 0 else label_of(self.cells[place].as_py())


Labels = NDArray[Any] | NumberLabels
"""An array has NumPy's `StringDType`."""


def with_missing(labels: Labels, chosen: NDArray[np.bool_]) -> Labels:
    if isinstance(labels, NumberLabels):
        places, numbers = np.where(chosen, -1, labels.places), labels.numbers
        return NumberLabels(labels.cells, places, np.where(chosen, np.nan, numbers))
    return np.where(chosen, MISSING, labels)


def possible_words(labels: Labels) -> NDArray[Any]:
    """The labels, without those that are known to be plain numbers."""
    if isinstance(labels, NumberLabels):
        return np.asarray(labels[np.isnan(labels.numbers)])
    return labels


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: padding, and how accents are stored."""
    return unicodedata.normalize("NFC", text.strip(_PADDING))


def label_of(value: object) -> str:
    """The label of a cell that may have a type of its own, as in a spreadsheet or a DataFrame."""
    if isinstance(value, str):
        return tidy(value)
    if value is None:
        return MISSING
    if isinstance(value, float | Decimal):
        return number_label(float(value))
    if isinstance(value, np.floating):
        return number_label(float(str(value)))  # single precision: 0.1, not 0.10000000149
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return tidy(value.decode(errors="backslashreplace"))
    return tidy(str(value))


def number_label(number: float) -> str:
    """The shortest text for a number: `1`, never `1.0`."""
    return MISSING if math.isnan(number) else repr(float(number) + 0.0).removesuffix(".0")


def number_in(label: str) -> float:
    """The number that a label spells with a decimal point, or NaN."""
    return float(label) if _NUMBER.fullmatch(label) else math.nan


def natural_order(label: str) -> tuple[object, ...]:
    """A sort key that puts numbers first and by value, and `s2` before `s10`."""
    if not math.isnan(number := number_in(label)):
        return 0, number, label
    parts = _DIGITS.split(label.casefold())
    return 1, [float(part) if place % 2 else part for place, part in enumerate(parts)], label


def loose_form(label: str) -> str:
    """What is left of a label without its case, spacing and final period."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
