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

_DECIMALS = re.compile(r"\.(?!\d{3}\b)")


def thousands_notices(
    plans: Sequence[Plan], source: Source, settings: ReadOptions
) -> Iterator[str]:
    """Refuse a column that makes no sense with decimal points, and name those that may not."""
    found = []
    for column in (plan.column for plan in plans if plan.kind in (Kind.BINNED, Kind.GAUSSIAN)):
        if settings.decimal or not (label := _doubtful_label(column)):
            continue
        hundreds, as_text = _has_plain_hundreds(column), label.rstrip("$€£¥₹% ").endswith("0")
        if hundreds and as_text:
            raise InputError(
                f"Column {column.name!r} holds {label!r} beside whole numbers below 1000, so its "
                "point seems to mark thousands. If so, pass --decimal , and if not, --decimal ."
            )
        # In a text file, three decimals throughout are common.
        if hundreds or (source.separator is None and as_text):
            found.append(f"{printable(column.name)} ({label!r})")
    if found:
        advice = "If it marks thousands, pass --decimal ,"
        yield f"Read with a decimal point: {listing(found)}. {advice}"


def _doubtful_label(column: Column) -> str | None:
    if any(map(_DECIMALS.search, column.labels[:20].tolist())):  # settles most columns at once
        return None
    label = doubtful_point(column.labels)
    return label if label and own_mark(column.labels, column.decimal) == "." else None


def _has_plain_hundreds(column: Column) -> bool:
    """Whether numbers without a point are there, and most are larger than most that have one."""
    numeric = np.isfinite(column.numbers) & (column.numbers != 0)
    pointed = np.strings.find(column.labels, ".") >= 0
    plain, marked = (np.abs(column.numbers[numeric & side]) for side in (~pointed, pointed))
    return bool(len(plain) and len(marked) and np.median(plain) > max(100, np.median(marked)))
