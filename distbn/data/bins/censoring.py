"""Censored values among measurements, such as `>90`. Each belongs to an outer bin."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from distbn.data.bins.binning import roundest
from distbn.data.choices import Cuts
from distbn.data.column import Column, quoted
from distbn.data.numbers import Bound, bound_in
from distbn.errors import InputError

Bounds = Mapping[int, Bound]
"""By the place of the label in its column."""


def bounds_in(column: Column, states: Collection[str] = ()) -> Bounds:
    """Without the labels that are `states` of their own."""
    places = np.flatnonzero(column.present & np.isnan(column.numbers))
    return {
        place: bound
        for place, label in zip(places.tolist(), column.labels[places].tolist(), strict=True)
        if label not in states and (bound := bound_in(label, column.decimal))
    }


def words_in(column: Column) -> list[str]:
    """The labels that are neither numbers nor censored values."""
    wordy = column.present & np.isnan(column.numbers)
    wordy[list(bounds_in(column))] = False
    return column.labels[wordy].tolist()


def room_for_edges(column: Column, bounds: Bounds) -> tuple[float, float]:
    """The least and the greatest edge that divides no censored value."""
    highs = {place: bound.high for place, bound in bounds.items() if bound.low == -math.inf}
    lows = {place: _edge_below(column, bounds[place]) for place in bounds.keys() - highs.keys()}
    least, greatest = max(highs.values(), default=-math.inf), min(lows.values(), default=math.inf)
    if least > greatest:
        clash = [max(highs, key=highs.__getitem__), min(lows, key=lows.__getitem__)]
        raise InputError(
            f"Column {column.name!r} holds {quoted(column.labels[clash].tolist())}, and no edge "
            "keeps these apart. Make one missing with --na, or rename it to a number in a codebook."
        )
    return least, greatest


def within(cuts: Cuts, room: tuple[float, float]) -> Cuts:
    """An edge that would divide a censored value moves to its limit."""
    return tuple(sorted({min(max(cut, room[0]), room[1]) for cut in cuts}))


def divided(bounds: Bounds, cuts: Cuts) -> list[int]:
    """The places of the censored values that may be in more than one bin."""
    return [place for place, bound in bounds.items() if len(bound.bins(cuts)) > 1]


def _edge_below(column: Column, bound: Bound) -> float:
    """A bin includes its upper edge, so for `>=90` that must be less than 90."""
    if not bound.includes_low:
        return bound.low
    below = column.numbers[np.isfinite(column.numbers) & (column.numbers < bound.low)]
    return roundest(float(below.max()) if len(below) else bound.low - abs(bound.low) - 1, bound.low)
