"""How a value becomes a state's label, the same way for every file format."""

import datetime
import math
import re
import unicodedata
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[Any]
"""Of NumPy's `StringDType`."""

MISSING = ""
"""The label of a cell without a value."""

# Python's own `float` also takes `20_5` and `infinity`, which in a table are labels.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?[Ii]nf")
_DIGITS = re.compile(r"((?:(?<![\w.])-)?\d+(?:\.\d+)?)")
_PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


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
