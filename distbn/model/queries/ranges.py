"""A range of numbers or of ordered labels, as a likelihood for each state."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from distbn.data.labels import label_of, natural_order, number_in
from distbn.data.numbers import bound_in, lone_number
from distbn.data.table import Variable

OPEN_BIN_SHARE = 0.5
"""Of an outer bin that a range cuts. It has no width to go by."""

_ONE_END = re.compile(r"([<>])(=?) *(.+)")


class Unusable(Exception):
    """Evidence that cannot be applied. The message says why."""


class Range(NamedTuple):
    """An end is a label or a number's text, or empty if there is none."""

    low: str
    high: str
    with_low: bool = True
    with_high: bool = True

    def holds(self, value: float, low: float, high: float) -> bool:
        above = value >= low if self.with_low else value > low
        return above and (value <= high if self.with_high else value < high)


def range_in(value: object) -> Range | None:
    """The range that a slice, an interval, or a text such as `30..50` or `>=30` stands for."""
    if isinstance(value, Range):
        return value
    if isinstance(value, slice):
        return Range(label_of(value.start), label_of(value.stop))
    if isinstance(value, pd.Interval):
        ends = label_of(value.left), label_of(value.right)
        return Range(*ends, value.closed_left, value.closed_right)
    if not isinstance(value, str):
        return None
    if found := _ONE_END.fullmatch(value.replace("≤", "<=").replace("≥", ">=")):
        sign, equals, end = found.groups()
        return Range(end, "", bool(equals)) if sign == ">" else Range("", end, True, bool(equals))
    low, dots, high = map(str.strip, value.partition(".."))
    return Range(low, high) if dots and (low or high) else None


def likelihoods(variable: Variable, span: Range) -> NDArray[np.float64]:
    """The share of each state that lies in the range."""
    low = lone_number(span.low) if span.low else -math.inf
    high = lone_number(span.high) if span.high else math.inf
    numbers = list(map(number_in, variable.states))
    if math.isnan(low) or math.isnan(high) or (not variable.cuts and np.isnan(numbers).all()):
        shares = _by_order(variable, span)
    elif variable.cuts is not None:
        shares = _by_bins(variable.cuts, low, high, span)
    else:
        shares = [_by_number(state, low, high, span) for state in variable.states]
    if not any(shares):
        raise Unusable("no state lies in that range.")
    return np.pad(np.array(shares, float), (0, len(variable.states) - len(shares)))


def _by_number(state: str, low: float, high: float, span: Range) -> float:
    """Among numbers, a state such as `5+` is like an outer bin."""
    if (bound := bound_in(state)) is None:
        return span.holds(number_in(state), low, high)
    share = _share(bound.low, bound.high, low, high)
    cut_off = bound.includes_low and not span.holds(bound.low, low, high)
    return min(share, OPEN_BIN_SHARE) if cut_off else share


def _by_bins(cuts: tuple[float, ...], low: float, high: float, span: Range) -> list[float]:
    """Values are taken to be spread evenly within a bin."""
    bins = list(pairwise([-math.inf, *cuts, math.inf]))
    if low == high:
        return [start < low <= stop and span.holds(low, low, high) for start, stop in bins]
    return [_share(start, stop, low, high) for start, stop in bins]


def _share(start: float, stop: float, low: float, high: float) -> float:
    """Of the bin from `start` to `stop`."""
    if high <= start or stop <= low or high < low:
        return 0.0
    if low <= start and stop <= high:
        return 1.0
    width = stop - start
    return OPEN_BIN_SHARE if math.isinf(width) else (min(stop, high) - max(start, low)) / width


def _by_order(variable: Variable, span: Range) -> list[float]:
    states = variable.bins or variable.words
    if not _is_ordered(variable):
        raise Unusable("its states have no declared order, so list those that you mean.")

    def place(end: str, otherwise: float) -> float:
        code = variable.code(end) if end else otherwise
        if code is None or (end and code >= len(states)):
            raise Unusable(f"a range cannot end at {end!r}.")
        return code

    low, high = place(span.low, -math.inf), place(span.high, math.inf)
    return [span.holds(code, low, high) for code in range(len(states))]


def _is_ordered(variable: Variable) -> bool:
    """Labels that nobody has put in order are sorted: right for `18-25`, but not for `low`."""
    if variable.bins or variable.ordered:
        return True
    words = list(variable.words)
    numbered = all(word[:1].isdigit() and math.isnan(number_in(word)) for word in words)
    return numbered or words != sorted(words, key=natural_order)
