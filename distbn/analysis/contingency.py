"""G² of one variable against many others, within the strata of its parents.

On a sparse table G² does not follow the χ² distribution that its cells would give it. So each
stratum also gives the mean that G² has when the variables are independent and the margins fixed,
and degrees of freedom that go with its spread.
"""

import math
from typing import Annotated

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.jit import FloatMatrix, Floats, Ints, allocating_kernel, subkernel

Codes = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]

STATISTIC, MEAN, DEGREES, ROWS = range(4)
LARGE_CELL = 8.0
"""From this expected count on, a series gives a cell's mean term to about 0.01."""
LARGEST_COUNT = 36
"""Of a smaller cell, but for a probability below 1e-12."""


@allocating_kernel
def add_strata(
    codes: Codes,
    offsets: Ints,
    child: int,
    others: Ints,
    rows: Ints,
    bounds: Ints,
    weights: Floats,
    squares: Floats,
    totals: FloatMatrix,
) -> None:
    """Add each stratum's figures to `totals[test]`, for the test of `child` against `others[test]`.

    `codes[row, variable]` is a state, or one more for a blank. A variable's states and its blank
    begin at `offsets[variable]`. Stratum s is `rows[bounds[s]:bounds[s + 1]]`. `squares` are the
    rows' sums of squared sampling weights, and empty if there are none.
    """
    states, sampled = offsets[child + 1] - offsets[child] - 1, len(squares) > 0
    width = offsets[others[-1] + 1]
    counts, squared = np.zeros((states, width)), np.zeros((states, width if sampled else 0))
    margins = np.zeros((2, 256))
    for stratum in range(len(bounds) - 1):
        seen = np.zeros(states, np.bool_)
        for row in rows[bounds[stratum] : bounds[stratum + 1]]:
            state = codes[row, child]
            seen[state] = True
            _add_row(counts[state], codes, row, offsets, others[-1] + 1, weights[row])
            if sampled:
                _add_row(squared[state], codes, row, offsets, others[-1] + 1, squares[row])
        present = np.flatnonzero(seen)
        for test, other in enumerate(others):
            first, last = offsets[other], offsets[other + 1] - 1
            _add_table(counts, squared, present, first, last, margins, totals[test])
        for state in present:
            counts[state], squared[state] = 0.0, 0.0


@subkernel
def _add_row(line: Floats, codes: Codes, row: int, offsets: Ints, end: int, weight: float) -> None:
    for variable in range(end):
        line[np.uint64(offsets[variable] + codes[row, variable])] += weight


@subkernel
def _add_table(
    counts: FloatMatrix,
    squared: FloatMatrix,
    lines: Ints,
    first: int,
    last: int,
    margins: FloatMatrix,
    total: Floats,
) -> None:
    """The table is those `lines` of `counts`, from column `first` to before `last`."""
    nominal = _fill_margins(counts, lines, first, last, margins)
    size = margins[1, : last - first].sum()
    total[ROWS] += size
    if nominal == 0:
        return
    scale = _scale(counts, squared, lines, first, last, margins, size) if squared.size else 1.0
    statistic, mean = 0.0, 0.0
    for line in lines:
        for column in range(first, last):
            across, down, count = margins[0, line], margins[1, column - first], counts[line, column]
            if count > 0:
                statistic += 2 * scale * count * math.log(count * size / (across * down))
            if across > 0 and down > 0:
                mean += 2 * mean_term(across * scale, down * scale, size * scale)
    total[STATISTIC] += statistic
    total[MEAN] += mean
    # A mean above the usual one is that of a stretched χ² (Williams 1976). A lower one comes from
    # rare, large values, so the usual spread is kept.
    total[DEGREES] += max(nominal, mean * mean / nominal)


@subkernel
def _fill_margins(
    counts: FloatMatrix, lines: Ints, first: int, last: int, margins: FloatMatrix
) -> int:
    """Returns the degrees of freedom of the lines and columns that have counts."""
    filled_lines, filled_columns = 0, 0
    for line in lines:
        margins[0, line] = 0.0
    for column in range(first, last):
        down = 0.0
        for line in lines:
            down += counts[line, column]
            margins[0, line] += counts[line, column]
        margins[1, column - first] = down
        filled_columns += down > 0
    for line in lines:
        filled_lines += margins[0, line] > 0
    return max(filled_lines - 1, 0) * max(filled_columns - 1, 0)


@subkernel
def _scale(
    counts: FloatMatrix,
    squared: FloatMatrix,
    lines: Ints,
    first: int,
    last: int,
    margins: FloatMatrix,
    size: float,
) -> float:
    """One over the design effect of sampling weights, to first order (Rao and Scott 1984)."""
    plain, weighted = 0.0, 0.0
    for line in lines:
        for column in range(first, last):
            if counts[line, column] > 0:
                leverage = (size / margins[0, line] - 1) * (size / margins[1, column - first] - 1)
                plain += leverage * counts[line, column]
                weighted += leverage * squared[line, column]
    return plain / weighted if weighted > 0 else 1.0


@subkernel
def mean_term(across: float, down: float, size: float) -> float:
    """The mean of n ln(n / expected), for the hypergeometric count n of a cell."""
    expected = across * down / size
    if expected >= LARGE_CELL:
        variance = expected * (size - across) * (size - down) / (size * (size - 1))
        skew = variance * (size - 2 * across) * (size - 2 * down) / (size * (size - 2))
        return (variance / 2 - skew / (6 * expected) + variance**2 / (4 * expected**2)) / expected
    size = max(round(size), 2)  # weighted margins are not whole
    across, down = min(max(round(across), 1), size - 1), min(max(round(down), 1), size - 1)
    expected, count = across * down / size, max(across + down - size, 0)
    # Probabilities up to a factor, each from the one before.
    chance, chances, mean = 1.0, 0.0, 0.0
    while count <= LARGEST_COUNT and chance > 1e-7 * chances:
        chances += chance
        if count > 0:
            mean += chance * count * math.log(count / expected)
        chance *= (across - count) * (down - count)
        count += 1
        chance /= count * (size - across - down + count)
    return mean / chances
