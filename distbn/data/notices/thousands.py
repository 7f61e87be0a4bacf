"""Measurements like `2.975`, whose point may mark thousands."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from distbn.data.choices import Kind
from distbn.data.column import Column, Source
from distbn.data.numbers import doubtful_point, own_mark
from distbn.data.options import ReadOptions
from distbn.data.summary import printable
from distbn.data.variables.plan import Plan
from distbn.errors import InputError, listing

_PLAIN_DECIMAL = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")
_PROBE = 20


def thousands_notices(
    plans: Sequence[Plan], source: Source, settings: ReadOptions
) -> Iterator[str]:
    """Refuse a column that makes no sense with decimal points, and name those that may not."""
    if settings.decimal:
        return
    measured = [plan.column for plan in plans if plan.kind in (Kind.BINNED, Kind.GAUSSIAN)]
    # The columns of a text file share their mark, while a sheet's text may differ from its numbers.
    settled = source.separator is not None and any(_shows_decimals(plan.column) for plan in plans)
    found = []
    for column in measured:
        if not (label := _doubtful_label(column)):
            continue
        hundreds, as_text = _has_plain_hundreds(column), label.rstrip("$€£¥₹% ").endswith("0")
        if hundreds and as_text:
            raise InputError(
                f"Column {column.name!r} holds {label!r} beside whole numbers below 1000, so its "
                "point seems to mark thousands. If so, pass --decimal , and if not, --decimal ."
            )
        if hundreds or (as_text and not settled):
            found.append(f"{printable(column.name)} ({label!r})")
    if found:
        advice = "If it marks thousands, pass --decimal ,"
        yield f"Read with a decimal point: {listing(found)}. {advice}"


def _shows_decimals(column: Column) -> bool:
    return any(map(_PLAIN_DECIMAL.fullmatch, column.labels[:_PROBE].tolist()))


def _doubtful_label(column: Column) -> str | None:
    if _shows_decimals(column):  # settles most columns at once
        return None
    label = doubtful_point(column.labels)
    return label if label and own_mark(column.labels, column.decimal) == "." else None


def _has_plain_hundreds(column: Column) -> bool:
    """Whether numbers without a point are there, and most are larger than most that have one."""
    numeric = np.isfinite(column.numbers) & (column.numbers != 0)
    pointed = np.strings.find(column.labels, ".") >= 0
    plain, marked = (np.abs(column.numbers[numeric & side]) for side in (~pointed, pointed))
    return bool(len(plain) and len(marked) and np.median(plain) > max(100, np.median(marked)))
